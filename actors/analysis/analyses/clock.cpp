// Lists how far each device's clock was from the host's.
#include "answers/results.hpp"
#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

constexpr auto clock_offsets_table = declare_table(
    "clock_offsets", "A row for each device: its clock's offset, at the moment when that was known best.",
    column::device,
    column::duration("offset_ns", "Offset(us)", "How far the device's clock was ahead of the host's, as estimated"),
    column::duration("least_ns", "Least(us)", "The least that the offset can have been"),
    column::duration("most_ns", "Most(us)", "The most that it can have been"),
    column::instant("at_ns", "At(us)", "That moment, on the host's clock"),
    column::integer("early_tasks", "Early Tasks", "How many tasks start before their launch without the correction"),
    column::duration("earliest_ns", "Earliest(us)", "By how much at most"));

class ClockAnalysis final : public Analysis {
public:
    explicit ClockAnalysis(AnalysisContext& context) : names_{context.names}, results_{context.shared<Results>()} {}

    void on_records(core::Batch& batch) override {
        for (const ClockOffset& offset : records_of<ClockOffset>(batch)) {
            if (!offset.at.is_hidden) results_.devices.of(offset.at.device).clock = offset;
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        core::TableBuilder table{names_, clock_offsets_table};
        for (const auto& [id, device] : results_.devices) {
            if (!device.clock) continue;
            const ClockOffset& clock = *device.clock;
            table.add_row({cell::integer(id), cell::duration(clock.offset_ns),
                           clock.has_least ? cell::duration(clock.least_ns) : npupipe_cell{},
                           cell::duration(clock.most_ns), cell::instant(clock.at.time_ns - clock.offset_ns),
                           cell::integer(clock.early_tasks), cell::duration(clock.earliest_ns)});
        }
        table.write_to(tables);
    }

private:
    core::Names& names_;
    Results& results_;
};

}  // namespace

AnalysisType clock_analysis() {
    return {.name = "clock",
            .tables = {clock_offsets_table},
            .needs = need::records,
            .make = make_analysis<ClockAnalysis>,
            .stage = Stage::idle};
}

}  // namespace npupipe::actors
