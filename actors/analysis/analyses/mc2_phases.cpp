// mc2_phases: what the AI CPU did in each turn of an MC2 operator.
#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

constexpr auto mc2_phases_table =
    declare_table("mc2_phases", "A row for each phase of each turn of an MC2 operator, such as MatmulAllReduce.",
                  column::device, column::instant("start_ns", "Start(us)", "When the phase began"),
                  column::duration("time_ns", "Time(us)", "How long it took"),
                  column::text("phase", "Phase", "The vendor's name for it, such as TaskWaitRequest or TaskExecute"),
                  column::integer("turn", "Turn", "Which part of the operator's data it worked on"),
                  column::integer("stream_id", "Stream ID", "The stream of the operator's kernel"),
                  column::integer("task_id", "Task ID", "The kernel's id on that stream"));

class Mc2Phases final : public Analysis {
public:
    explicit Mc2Phases(AnalysisContext& context) : rows_{context.names, mc2_phases_table} {}

    void on_records(core::Batch& batch) override {
        for (const Mc2Phase& phase : records_of<Mc2Phase>(batch)) {
            if (phase.at.is_hidden) continue;
            rows_.add(phase.at.time_ns, phase.at.device)
                << cell::integer(phase.at.device) << cell::instant(phase.at.time_ns) << cell::duration(phase.ns)
                << cell::text(phase.name) << cell::integer(phase.turn) << cell::integer(phase.task.stream)
                << cell::integer(phase.task.id);
        }
    }

    void write(core::Batch& tables, bool is_last) override { rows_.write(tables, is_last); }

private:
    RowWindow rows_;
};

}  // namespace

AnalysisType mc2_phases_analysis() {
    return {.name = "mc2_phases",
            .tables = {mc2_phases_table},
            .needs = need::records,
            .make = make_analysis<Mc2Phases>,
            .is_vendors = true};
}

}  // namespace npupipe::actors
