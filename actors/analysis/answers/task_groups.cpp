#include "answers/task_groups.hpp"

namespace npupipe::actors {

void TaskGroups::Group::append_to(std::vector<npupipe_cell>& row) const {
    namespace cell = core::cell;
    row.insert(row.end(), {cell::integer(durations.count), cell::duration(durations.total_ns),
                           cell::duration(durations.least_ns), cell::duration(durations.total_ns / durations.count),
                           cell::duration(durations.most_ns), cell::real(percent)});
}

std::vector<TaskGroups::Group> TaskGroups::ranked() const {
    std::map<std::uint32_t, Durations> devices = passed_over_;
    for (const auto& [key, durations] : groups_) devices[std::get<0>(key)].add(durations.total_ns);

    std::vector<Group> groups;
    for (const auto& [key, durations] : groups_) {
        const auto [device, name, kind] = key;
        groups.push_back({device, name, kind, durations, durations.percent_of(devices[device])});
    }
    const auto rank = [](const Group& group) {
        return std::tuple{-group.durations.total_ns, group.device, core::view(group.name), core::view(group.kind)};
    };
    std::sort(groups.begin(), groups.end(), [&](const Group& a, const Group& b) { return rank(a) < rank(b); });
    return groups;
}

}  // namespace npupipe::actors
