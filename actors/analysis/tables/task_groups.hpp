// Adds up the durations of tasks by device and by up to two names.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <tuple>
#include <vector>

#include "host/analysis.hpp"

namespace npupipe::actors {

class TaskGroups {
public:
    struct Group {
        std::uint32_t device;
        core::Name name;
        core::Name kind;
        Durations durations;
        double percent;  ///< of the time of all its device's groups
    };

    void add(const npupipe_task& task, core::Name name, core::Name kind = nullptr) {
        groups_[{task.device, name, kind}].add(task.end_ns - task.start_ns);
    }

    /// By falling total.
    std::vector<Group> ranked() const;

private:
    boost::unordered_flat_map<std::tuple<std::uint32_t, core::Name, core::Name>, Durations> groups_;
};

}  // namespace npupipe::actors
