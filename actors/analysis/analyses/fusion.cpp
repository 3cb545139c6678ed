// The sequences of short kernels that might be fused.
#include <boost/unordered/unordered_flat_set.hpp>

#include "answers/results.hpp"
#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

constexpr auto fusion_candidates_table = declare_table(
    "fusion_candidates", "A row for each sequence of short kernels that repeats on a stream.", column::device,
    column::text("kernels", "Kernels", "Their names, in order"),
    column::integer("length", "Length", "How many kernels the sequence has"),
    column::integer("count", "Count", "How often it ran"),
    column::duration("time_ns", "Time(us)", "The time of its kernels in all those runs, without the gaps between them"),
    column::integer("launches_saved", "Launches Saved", "How many launches fusing it would save"));

class FusionAnalysis final : public Analysis {
public:
    static constexpr std::size_t max_candidates = 20;

    explicit FusionAnalysis(AnalysisContext& context) : context_{context}, results_{context.shared<Results>()} {}

    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        if (!context_.has_timeline()) return;
        for (const OrderedTask& task : tasks) {
            if (task.repeats_time) continue;
            devices_.of(task.device).add(task);
            if (context_.capture.filter != nullptr && task.is_kept()) kept_names_.insert(task.name);
        }
    }

    void finish() override {
        for (const auto& [id, sequences] : devices_) {
            std::vector<Sequences::Candidate>& ranked = results_.devices.of(id).sequences =
                sequences.ranked(max_candidates);
            if (context_.capture.filter == nullptr) continue;
            const auto is_kept = [this](core::Name name) { return kept_names_.contains(name); };
            std::erase_if(ranked, [&](const Sequences::Candidate& each) {
                return std::none_of(each.kernels.begin(), each.kernels.end(), is_kept);
            });
        }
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
    boost::unordered_flat_set<core::Name> kept_names_;  ///< under a filter
};

}  // namespace

AnalysisType fusion_analysis() {
    return {.name = "fusion",
            .tables = {fusion_candidates_table},
            .needs = need::tasks_by_start,
            .make = make_analysis<FusionAnalysis>,
            .stage = Stage::model};
}

}  // namespace npupipe::actors
