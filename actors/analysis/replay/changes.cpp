#include "replay/changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "replay/recording.hpp"
#include "support/characters.hpp"

namespace npupipe::actors::replay {
namespace {

constexpr std::string_view speedup_prefix = "speedup:";
constexpr double least_factor = 0.01;
constexpr double most_factor = 1e6;

/// A pattern may hold a '+', so a speedup ends at the first one after its '='.
std::string_view first_part(std::string_view text) {
    return text.substr(0, text.find('+', text.starts_with(speedup_prefix) ? text.find('=') : 0));
}

std::string read_speedup(std::string_view part, std::vector<std::string>& patterns, Change& change) {
    const std::size_t equals = part.rfind('=');
    if (equals == std::string_view::npos || equals == speedup_prefix.size())
        return "needs a pattern and a factor, such as speedup:MatMul*=2";
    Speedup speedup{.pattern = std::string{part.substr(speedup_prefix.size(), equals - speedup_prefix.size())}};
    const char* const end = part.data() + part.size();
    const auto [stop, error] = std::from_chars(part.data() + equals + 1, end, speedup.factor);
    if (error != std::errc{} || stop != end || !(speedup.factor >= least_factor && speedup.factor <= most_factor)) {
        return fmt::format("needs a factor from {} to {:.0f} after '='. A factor of 2 means twice as fast",
                           least_factor, most_factor);
    }
    const auto index = std::find(patterns.begin(), patterns.end(), speedup.pattern) - patterns.begin();
    if (index == Questions::max_patterns)
        return fmt::format("is one pattern too many; one run takes {}", Questions::max_patterns);
    if (index == std::ssize(patterns)) patterns.push_back(speedup.pattern);
    speedup.bits = static_cast<std::uint16_t>(1U << static_cast<unsigned>(index));
    change.speedups.push_back(std::move(speedup));
    return {};
}

}  // namespace

bool Speedup::matches(const Task& task) const {
    if (!task.is_kernel()) return false;
    if (subject != nullptr) return task.name == subject || task.type == subject;
    return (task.speedups & bits) != 0;
}

double Change::factor_of(const Task& task) const {
    const auto found =
        std::find_if(speedups.rbegin(), speedups.rend(), [&](const Speedup& each) { return each.matches(task); });
    return found == speedups.rend() ? 1 : found->factor;
}

void Change::add(const Change& other) {
    graph |= other.graph;
    fuse |= other.fuse;
    overlap |= other.overlap;
    for (const Speedup& speedup : other.speedups) {
        std::erase_if(speedups, [&](const Speedup& earlier) { return earlier.pattern == speedup.pattern; });
        speedups.push_back(speedup);
    }
}

std::string Change::text() const {
    std::vector<std::string> parts;
    if (graph) parts.emplace_back("graph");
    if (fuse) parts.emplace_back("fuse");
    if (overlap) parts.emplace_back("overlap");
    for (const Speedup& speedup : speedups)
        parts.push_back(fmt::format("{}{}={}", speedup_prefix, speedup.pattern, speedup.factor));
    return parts.empty() ? "none" : fmt::to_string(fmt::join(parts, "+"));
}

std::string Questions::add(std::string_view text) {
    if (all.size() == max_changes) return fmt::format("one run takes at most {} changes", max_changes);
    Change change;
    for (std::size_t at = 0; at <= text.size();) {
        const std::string_view part = first_part(text.substr(at));
        at += part.size() + 1;
        std::string problem;
        if (part.starts_with(speedup_prefix)) {
            problem = read_speedup(part, patterns, change);
        } else if (part == "graph" || part == "fuse" || part == "overlap") {
            change.add({part == "graph", part == "fuse", part == "overlap"});
        } else if (part != "none") {
            problem = "is not a change. Give graph, fuse, overlap or speedup:PATTERN=FACTOR, or join several with '+'";
        }
        if (!problem.empty()) return fmt::format("'{}' {}", text::make_printable(part), problem);
    }
    all.push_back({std::string{text}, std::move(change)});
    return {};
}

}  // namespace npupipe::actors::replay
