#include "tables/op_statistic.hpp"

namespace npupipe::actors {

void OpStatistic::on_tasks(std::span<const npupipe_task> tasks) {
    for (const npupipe_task& task : tasks) {
        if (task.core_type == nullptr || task.core_type == communication_ || task.core_type == hccl_ai_cpu_) continue;
        if (task.start_ns > profile_.device(task.device).start_ns) groups_.add(task, task.op_type, task.core_type);
    }
}

core::TableBuilder OpStatistic::table(core::Names& names) const {
    namespace cell = core::cell;
    core::TableBuilder table{names,
                             "op_statistic",
                             {"Device_id", "OP Type", "Core Type", "Count", "Total Time(us)", "Min Time(us)",
                              "Avg Time(us)", "Max Time(us)", "Ratio(%)"}};
    for (const TaskGroups::Group& group : groups_.ranked()) {
        // These still count towards the ratios.
        const std::string_view core_type = core::view(group.kind);
        if (group.name == nullptr || core_type == "WRITE_BACK" || core_type == "INVALID") continue;
        const Durations& durations = group.durations;
        table.add_row({cell::integer(group.device), cell::text(group.name), cell::text(group.kind),
                       cell::integer(durations.count), cell::duration(durations.total_ns),
                       cell::duration(durations.least_ns), cell::duration(durations.total_ns / durations.count),
                       cell::duration(durations.most_ns), cell::real(group.percent)});
    }
    return table;
}

}  // namespace npupipe::actors
