#include "tables/task_groups.hpp"

#include <map>

namespace npupipe::actors {

std::vector<TaskGroups::Group> TaskGroups::ranked() const {
    std::map<std::uint32_t, Durations> devices;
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
