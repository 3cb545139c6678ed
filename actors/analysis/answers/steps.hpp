// Cuts one device's kernels into steps: by the framework's marks, else by the device's, else by what repeats.
#pragma once

#include <deque>
#include <string_view>
#include <vector>

#include "answers/quantiles.hpp"
#include "host/analysis.hpp"
#include "marks/marked_steps.hpp"

namespace npupipe::actors {

class Steps {
public:
    /// How many kernels are searched for repetition at a time. An inferred step has at most half as many.
    static constexpr std::size_t max_searched = 1 << 15;
    static constexpr std::size_t max_open = 16;

    static constexpr std::string_view inferred = "inferred";

    struct Summary {
        std::int64_t count = 0;
        std::string_view source;
        Quantiles kernels;
        Quantiles times;
        std::int64_t other_kernels = 0;  ///< that are in none of the framework's steps
    };

    /// It adds rows to a table of steps.
    Steps(std::uint32_t device, const AnalysisContext& context, core::TableBuilder& table)
        : device_{device}, has_framework_steps_{context.has(NPUPIPE_CAPTURE_STEPS)}, context_{context}, table_{table} {}

    void add(const DeviceMark& mark) { marks_.add(mark); }
    /// Takes kernels in order of start.
    void add(const TaskFacts& kernel, const Stretch& stretch);
    void finish();

    const Summary& summary() const { return summary_; }

private:
    struct Step {
        std::uint64_t number;
        Stretch stretch;
        bool is_kept;  ///< a filter keeps one of its kernels
        std::int64_t kernels = 1;
    };
    struct Unmarked {
        Stretch stretch;
        std::uint32_t name_id;
        std::uint32_t stream;
        bool is_kept;
    };

    void add_marked(const Step& kernel);
    void close_first();
    std::vector<std::size_t> on_busiest_stream() const;
    void infer(bool is_last);
    void add_row(const Step& step, std::string_view source);

    std::uint32_t device_;
    bool has_framework_steps_;
    const AnalysisContext& context_;
    core::TableBuilder& table_;
    MarkedSteps marks_;
    bool has_marks_ = false;
    std::deque<Step> open_;
    std::vector<Unmarked> unmarked_;
    std::vector<std::uint32_t> unit_;  ///< the names of an inferred step's kernels on one stream
    std::uint64_t inferred_steps_ = 0;
    Summary summary_;
};

}  // namespace npupipe::actors
