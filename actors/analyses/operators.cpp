#include "analyses/operators.hpp"

namespace npupipe::actors {

void Operators::on_tasks(std::span<const npupipe_task> tasks) {
    for (const npupipe_task& task : tasks) {
        if ((task.flags & NPUPIPE_TASK_OPERATOR) == 0) continue;
        // Each run of a communication operator has a name of its own.
        groups_.add(task, (task.flags & NPUPIPE_TASK_COLLECTIVE) != 0 ? task.communication->name : task.op_name);
    }
}

core::TableBuilder Operators::table(core::Names& names) const {
    namespace cell = core::cell;
    std::vector<TaskGroups::Group> groups = groups_.ranked();
    std::stable_sort(groups.begin(), groups.end(), [](const auto& a, const auto& b) { return a.device < b.device; });
    core::TableBuilder table{
        names, "operators", {"Device_id", "Name", "Count", "Total Time(us)", "Avg Time(us)", "Ratio(%)"}};
    for (const TaskGroups::Group& group : groups) {
        const Durations& durations = group.durations;
        table.add_row({cell::integer(group.device), cell::text(group.name), cell::integer(durations.count),
                       cell::duration(durations.total_ns), cell::duration(durations.total_ns / durations.count),
                       cell::real(group.percent)});
    }
    return table;
}

}  // namespace npupipe::actors
