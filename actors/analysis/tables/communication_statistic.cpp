#include "tables/communication_statistic.hpp"

namespace npupipe::actors {

void CommunicationStatistic::on_tasks(std::span<const npupipe_task> tasks) {
    for (const npupipe_task& task : tasks) {
        if ((task.flags & NPUPIPE_TASK_COLLECTIVE) == 0) continue;
        groups_.add(task, task.op_type);
        has_types_ |= task.op_type != nullptr;
    }
}

core::TableBuilder CommunicationStatistic::table(core::Names& names) const {
    namespace cell = core::cell;
    core::TableBuilder table{names,
                             "communication_statistic",
                             {"Device_id", "OP Type", "Count", "Total Time(us)", "Min Time(us)", "Avg Time(us)",
                              "Max Time(us)", "Ratio(%)"}};
    if (!has_types_) return table;
    for (const TaskGroups::Group& group : groups_.ranked()) {
        const Durations& durations = group.durations;
        table.add_row({cell::integer(group.device), cell::text(group.name), cell::integer(durations.count),
                       cell::duration(durations.total_ns), cell::duration(durations.least_ns),
                       cell::duration(durations.total_ns / durations.count), cell::duration(durations.most_ns),
                       cell::real(group.percent)});
    }
    return table;
}

}  // namespace npupipe::actors
