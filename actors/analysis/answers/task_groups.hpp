// Adds up the durations of tasks by device and by up to two names.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <tuple>
#include <vector>

#include "answers/durations.hpp"
#include "record/selection.hpp"
#include "table/table_builder.hpp"

namespace npupipe::actors {

inline constexpr std::array task_group_columns{
    column::integer("count", "Count", "How many ran"),
    column::duration("total_time_ns", "Total Time(us)", "The sum of their durations"),
    column::duration("min_time_ns", "Min Time(us)", "The shortest duration"),
    column::duration("avg_time_ns", "Avg Time(us)", "The average duration"),
    column::duration("max_time_ns", "Max Time(us)", "The longest duration"),
    column::real("ratio_percent", "Ratio(%)", "Their share of the time of all the device's rows").in("%")};

class TaskGroups {
public:
    struct Group {
        std::uint32_t device;
        core::Name name;
        core::Name kind;
        Durations durations;
        double percent;  ///< of the time of all its device's groups

        /// Appends a cell for each of `task_group_columns`.
        void append_to(std::vector<npupipe_cell>& row) const;
    };

    void add(const npupipe_task& task, Selection selection, core::Name name, core::Name kind = nullptr) {
        if (selection == Selection::kept) groups_[{task.device, name, kind}].add(task.end_ns - task.start_ns);
        if (selection == Selection::passed_over) passed_over_[task.device].add(task.end_ns - task.start_ns);
    }

    /// By falling total.
    std::vector<Group> ranked() const;

private:
    boost::unordered_flat_map<std::tuple<std::uint32_t, core::Name, core::Name>, Durations> groups_;
    std::map<std::uint32_t, Durations> passed_over_;  ///< by device
};

}  // namespace npupipe::actors
