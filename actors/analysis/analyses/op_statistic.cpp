// The vendor's op_statistic: device time by type of operator.
#include "answers/task_groups.hpp"
#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

constexpr auto op_statistic_table = declare_table(
    "op_statistic",
    "A row for each device, type of operator and type of core. It is empty at level 0, where operators have no type.",
    column::device, column::text("op_type", "OP Type", "The type of the operators"),
    column::text("core_type", "Core Type", "The kind of core that ran them"), task_group_columns);

class OpStatistic final : public Analysis {
public:
    explicit OpStatistic(AnalysisContext& context)
        : context_{context},
          communication_{context.names.intern("COMMUNICATION")},
          hccl_ai_cpu_{context.names.intern("HCCL_AI_CPU")} {}

    void on_tasks(std::span<const npupipe_task> tasks, std::span<const TaskFacts> facts) override {
        for (std::size_t i = 0; i < tasks.size(); ++i) {
            const npupipe_task& task = tasks[i];
            if (task.core_type == nullptr || task.core_type == communication_ || task.core_type == hccl_ai_cpu_)
                continue;
            // The vendor leaves out what began before collection did. An exported profile has been cut so already.
            if (context_.has(NPUPIPE_CAPTURE_IMPORTED) || task.start_ns > context_.profile.device(task.device).start_ns)
                groups_.add(task, facts[i].selection, task.op_type, task.core_type);
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        core::TableBuilder table{context_.names, op_statistic_table};
        for (const TaskGroups::Group& group : groups_.ranked()) {
            // These still count towards the ratios.
            const std::string_view core_type = core::view(group.kind);
            if (group.name == nullptr || core_type == "WRITE_BACK" || core_type == "INVALID") continue;
            std::vector<npupipe_cell> row{cell::integer(group.device), cell::text(group.name), cell::text(group.kind)};
            group.append_to(row);
            table.add_row(row);
        }
        table.write_to(tables);
    }

private:
    AnalysisContext& context_;
    core::Name communication_;
    core::Name hccl_ai_cpu_;
    TaskGroups groups_;
};

}  // namespace

AnalysisType op_statistic_analysis() {
    return {.name = "op_statistic",
            .tables = {op_statistic_table},
            .needs = need::tasks,
            .make = make_analysis<OpStatistic>,
            .stage = Stage::operators,
            .is_vendors = true};
}

}  // namespace npupipe::actors
