// Adds up one device's labelled kernels, by step and by layer, and sorts the steps into kinds.
#pragma once

#include <deque>

#include "model/step_figures.hpp"
#include "model/step_parts.hpp"
#include "model/structure.hpp"

namespace npupipe::actors {

class StepSums {
public:
    /// The framework's steps are the host's, and so many can overlap on the device.
    static constexpr std::size_t max_open = 16;

    struct Kind {
        core::Name name;
        StepParts parts;
    };

    /// It adds rows to the two tables.
    StepSums(std::uint32_t device, const AnalysisContext& context, core::TableBuilder& steps,
             core::TableBuilder& layers)
        : device_{device}, context_{context}, steps_table_{steps}, layers_table_{layers} {}

    /// It completes their labels.
    void add(ModelKernels kernels, StepSource source);
    void finish();

    StepSource source() const { return source_; }
    const Spool<StepFigures>& steps() const { return steps_; }
    const std::deque<Kind>& kinds() const { return kinds_; }
    std::uint64_t kernel_count() const { return ordinal_; }
    /// How many of the kept kernels are in no step.
    std::int64_t other_kernels() const { return other_kernels_; }

private:
    struct LayerRun {
        Label label;
        Stretch stretch;
        std::int64_t kernels;
        bool is_kept;
    };
    struct OpenStep {
        std::uint64_t number = 0;
        StepSource source{};
        StepFigures figures{};
        KindEvidence evidence;
        StepParts parts;
        std::vector<LayerRun> layers;            ///< the latest
        std::vector<std::uint32_t> seen_layers;  ///< by number, a bit for each LayerKind
        std::int64_t layer_runs = 0;
        bool has_outside = false;  ///< a filter leaves a part of it out
    };

    OpenStep& step_of(const ModelKernel& kernel, StepSource source);
    void add_to_layer(OpenStep& step, ModelKernel& kernel);
    void write_layers(OpenStep& step, std::size_t count);
    void close_first(bool is_last = false);
    Kind& kind_of(const OpenStep& step);

    std::uint32_t device_;
    const AnalysisContext& context_;
    core::TableBuilder& steps_table_;
    core::TableBuilder& layers_table_;
    StepSource source_ = StepSource::repetition;
    std::uint64_t ordinal_ = 0;
    std::int64_t other_kernels_ = 0;

    std::deque<OpenStep> open_;
    StepParts spare_parts_;  ///< empty, but with room
    Spool<StepFigures> steps_;
    std::int64_t fewest_kernels_ = INT64_MAX;  ///< of the closed steps, like the next
    std::int64_t fewest_layer_runs_ = INT64_MAX;
    std::deque<Kind> kinds_;
    std::vector<std::uint64_t> signatures_;  ///< by letter

    // Interning takes a lock.
    std::array<core::Name, layer_kind_names.size()> layer_kinds_{};
};

}  // namespace npupipe::actors
