#include "filter/conditions.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "support/layout.hpp"

namespace npupipe::actors {

std::string Conditions::text() const {
    std::vector<std::string> parts;
    const auto add = [&](std::string_view noun, const text::Numbers& numbers) {
        std::vector<std::string> ranges;
        for (const auto& [first, last] : numbers.ranges()) {
            ranges.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
        }
        if (!ranges.empty()) parts.push_back(fmt::format("{} {}", noun, fmt::join(ranges, ",")));
    };
    add("steps", steps);
    if (has_window()) {
        parts.push_back(fmt::format("the time from {} to {}",
                                    from_ns == 0 ? "the start" : text::spell_duration(from_ns),
                                    until_ns == INT64_MAX ? "the end" : text::spell_duration(until_ns)));
    }
    add("devices", devices);
    add("streams", streams);
    if (!patterns.empty()) parts.push_back(fmt::format("names matching {}", fmt::join(patterns, ",")));
    return fmt::format("{}{}", keeps ? "" : "all but ", fmt::join(parts, "; "));
}

bool NameMatcher::matches(core::Name name) {
    if (name == nullptr) return false;
    if (name->id >= by_name_id_.size()) by_name_id_.resize(name->id + 1);
    std::optional<bool>& known = by_name_id_[name->id];
    const auto fits = [&](const std::string& pattern) { return ::fnmatch(pattern.c_str(), name->data, 0) == 0; };
    if (!known || name->id == 0) known = std::any_of(patterns_.begin(), patterns_.end(), fits);
    return *known;
}

bool NameMatcher::matches(const npupipe_task& task) {
    // A collective has two names: that of this run, and the one under which the table `operators` lists it.
    const bool is_collective = (task.flags & NPUPIPE_TASK_COLLECTIVE) != 0;
    return matches(task.op_name) || matches(task.op_type) || matches(task.kernel_name) ||
           (is_collective && matches(task.communication->name)) ||
           (task.framework != nullptr && matches(task.framework->op_name));
}

}  // namespace npupipe::actors
