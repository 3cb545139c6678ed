// The sequences of short kernels that might be fused.
#include "answers/results.hpp"
#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

constexpr auto fusion_candidates_table =
    declare_table("fusion_candidates", "A row for each sequence of short kernels that repeats on a stream.",
                  column::device, column::text("kernels", "Kernels", "Their names, in order"),
                  column::integer("length", "Length", "How many kernels the sequence has"),
                  column::integer("count", "Count", "How often it ran"),
                  column::duration("time_ns", "Time(us)", "The time of all those runs"),
                  column::integer("launches_saved", "Launches Saved", "How many launches fusing it would save"));

class FusionAnalysis final : public Analysis {
public:
    static constexpr std::size_t max_candidates = 20;

    explicit FusionAnalysis(AnalysisContext& context) : context_{context}, results_{context.shared<Results>()} {}

    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        if (context_.has(NPUPIPE_CAPTURE_THINNED)) return;
        for (const OrderedTask& task : tasks) {
            if (!task.repeats_time) devices_.of(task.device).add(task);
        }
    }

    void finish() override {
        for (const auto& [id, sequences] : devices_)
            results_.devices.of(id).sequences = sequences.ranked(max_candidates);
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        core::TableBuilder table{context_.names, fusion_candidates_table};
        for (const auto& [id, device] : results_.devices) {
            for (const Sequences::Candidate& sequence : device.sequences) {
                table.add_row({cell::integer(id), table.own(sequence.text()),
                               cell::integer(std::ssize(sequence.kernels)), cell::integer(sequence.count),
                               cell::duration(sequence.ns), cell::integer(sequence.launches_saved())});
            }
        }
        table.write_to(tables);
    }

private:
    AnalysisContext& context_;
    Results& results_;
    PerDevice<Sequences> devices_;
};

}  // namespace

AnalysisType fusion_analysis() {
    return {.name = "fusion",
            .tables = {fusion_candidates_table},
            .needs = need::tasks_by_start,
            .make = make_analysis<FusionAnalysis>};
}

}  // namespace npupipe::actors
