#include "html/step_groups.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "html/json.hpp"

namespace npupipe::html {

void StepGroups::Group::append(Group later) {
    last_step = later.last_step;
    end_ns = std::max(end_ns, later.end_ns);
    if (later.time_ns <= time_ns) return;
    time_ns = later.time_ns;
    place = later.place;
    row = std::move(later.row);
}

std::size_t StepGroups::bytes_of(const Group& group) const {
    constexpr std::size_t listed_bytes = 112;  // five numbers of 20 characters, and what stands between them
    return group.row.size() + 1 + (size_ > 1 ? listed_bytes : 0);
}

void StepGroups::add(Table steps, std::size_t row, bool is_wanted) {
    const std::int64_t number = integer_in(steps, row, "device_id");
    if (number >= first_left_out_) return;
    Device& device = devices_[number];
    const std::int64_t step = integer_in(steps, row, "step");
    const std::int64_t start_ns = integer_in(steps, row, "start_ns");
    const std::int64_t time_ns = integer_in(steps, row, "time_ns");
    const auto end_ns =
        static_cast<std::int64_t>(static_cast<std::uint64_t>(start_ns) + static_cast<std::uint64_t>(time_ns));
    PageJson json;
    json.row(steps.row(row));
    Group group{step, step, start_ns, end_ns, time_ns, device.steps++, std::string{json.take()}};

    if (is_wanted && wanted_bytes_ + group.row.size() < max_wanted_bytes) {
        wanted_bytes_ += group.row.size() + 1;
        device.wanted.emplace(group.place, group.row);
    }
    if (group.place % size_ == 0) {
        device.groups.push_back(std::move(group));
    } else {
        bytes_ -= bytes_of(device.groups.back());
        device.groups.back().append(std::move(group));
    }
    bytes_ += bytes_of(device.groups.back());
    while (bytes_ > max_group_bytes) shrink();
}

void StepGroups::shrink() {
    const auto has_several = [](const auto& entry) { return entry.second.groups.size() > 1; };
    if (std::any_of(devices_.begin(), devices_.end(), has_several)) {
        size_ *= 2;
    } else {
        first_left_out_ = devices_.extract(std::prev(devices_.end())).key();
    }
    bytes_ = 0;
    for (auto& [number, device] : devices_) {
        std::vector<Group> pairs;
        for (std::size_t i = 0; i < device.groups.size(); ++i) {
            Group& group = device.groups[i];
            i % 2 == 0 ? pairs.push_back(std::move(group)) : pairs.back().append(std::move(group));
        }
        device.groups = std::move(pairs);
        for (const Group& group : device.groups) bytes_ += bytes_of(group);
    }
}

std::string StepGroups::rows() const {
    PageJson json;
    json.open("", '[');
    for (const auto& [number, device] : devices_) {
        std::map<std::size_t, std::string> kept = device.wanted;
        for (const Group& group : device.groups) kept.emplace(group.place, group.row);
        for (const auto& [place, row] : kept) json.literal("", row);
    }
    json.close(']');
    return std::string{json.take()};
}

std::string StepGroups::json() const {
    PageJson json;
    json.open("", '{');
    json.number(R"("size":)", size_);
    json.open(R"("groups":)", '[');
    for (const auto& [number, device] : devices_) {
        if (size_ == 1) break;
        for (const Group& group : device.groups) {
            json.open("", '[');
            for (const std::int64_t value : {number, group.first_step, group.last_step}) json.integer("", value);
            for (const std::int64_t ns : {group.start_ns, group.end_ns})
                group.start_ns == 0 ? json.literal("", "null") : json.digits("", ns);
            json.close(']');
        }
    }
    json.close(']');
    json.close('}');
    return std::string{json.take()};
}

}  // namespace npupipe::html
