// The vendor's totals of communication operators, by type.
#include "answers/task_groups.hpp"
#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

constexpr auto communication_statistic_table = declare_table(
    "communication_statistic",
    "A row for each device and type of communication operator. It is empty at level 0, where operators have no type.",
    column::device, column::text("op_type", "OP Type", "The type of the operators"), task_group_columns);

class CommunicationStatistic final : public Analysis {
public:
    explicit CommunicationStatistic(AnalysisContext& context) : names_{context.names} {}

    void on_tasks(std::span<const npupipe_task> tasks, std::span<const TaskFacts> facts) override {
        for (std::size_t i = 0; i < tasks.size(); ++i) {
            const npupipe_task& task = tasks[i];
            // Like op_summary, it leaves out the communication of an MC2 operator.
            constexpr std::uint32_t listed = NPUPIPE_TASK_COLLECTIVE | NPUPIPE_TASK_OPERATOR;
            if ((task.flags & listed) != listed) continue;
            groups_.add(task, facts[i].selection, task.op_type);
            has_types_ |= task.op_type != nullptr;
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        core::TableBuilder table{names_, communication_statistic_table};
        for (const TaskGroups::Group& group : groups_.ranked()) {
            std::vector<npupipe_cell> row{cell::integer(group.device), cell::text(group.name)};
            group.append_to(row);
            if (has_types_) table.add_row(row);
        }
        table.write_to(tables);
    }

private:
    core::Names& names_;
    TaskGroups groups_;
    bool has_types_ = false;
};

}  // namespace

AnalysisType communication_statistic_analysis() {
    return {.name = "communication_statistic",
            .tables = {communication_statistic_table},
            .needs = need::tasks,
            .make = make_analysis<CommunicationStatistic>,
            .is_vendors = true};
}

}  // namespace npupipe::actors
