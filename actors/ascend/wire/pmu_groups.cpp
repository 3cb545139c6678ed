#include "wire/pmu_groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <stdexcept>

#include "wire/pmu_table.hpp"

namespace npupipe::wire {
namespace {

/// Empty unless the text is a list such as "0x49,0x8".
std::vector<std::uint16_t> read_events(std::string_view list) {
    std::vector<std::uint16_t> events;
    for (const char* at = list.begin(); std::string_view{at, list.end()}.starts_with("0x"); ++at) {
        const auto [end, error] = std::from_chars(at + 2, list.end(), events.emplace_back(), 16);
        at = end;
        if (error == std::errc{} && at == list.end()) return events;
        if (error != std::errc{} || *at != ',') break;
    }
    return {};
}

std::string spell(const PmuGroup& group) {
    return group.pypto.number.empty() ? std::string{group.name}
                                      : fmt::format("{} ({})", group.name, group.pypto.number);
}

/// The variable that is set, and its value.
std::pair<const char*, const char*> pmu_variable() {
    for (const char* name : {"PYPTO_PROF_PMU_EVENT_TYPE", "PROF_PMU_EVENT_TYPE"}) {
        const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the library never sets one
        if (value != nullptr && *value != '\0') return {name, value};
    }
    return {"", ""};
}

}  // namespace

std::size_t counters_of(Family family) { return chip_of(family).pmu_counters; }

std::optional<PmuSetup> find_pmu(Family family, std::string_view choice) {
    if (constexpr std::string_view custom = "Custom:"; choice.starts_with(custom)) {
        const PmuSide side{std::string{choice}, read_events(choice.substr(custom.size()))};
        if (!side.events.empty() && side.events.size() <= counters_of(family)) return PmuSetup{side, side};
    }
    for (const PmuGroup* group : groups_of(family)) {
        const bool by_number = !choice.empty() && choice == group->pypto.number;
        if ((!by_number && choice != group->name) || group->name == cube_pipes_group) continue;
        const bool differs = by_number && !group->pypto.events.empty();
        const PmuSide side{std::string{group->name}, differs ? group->pypto.events : group->events};
        if (!chip_of(family).has_cube_pipes_group || choice != "PipeUtilization") return PmuSetup{side, side};
        return PmuSetup{{std::string{cube_pipes_group}, find_group(family, cube_pipes_group)->events}, side};
    }
    return std::nullopt;
}

PmuSetup choose_pmu(Family family, std::string_view choice) {
    if (std::optional<PmuSetup> found = find_pmu(family, choice)) return *std::move(found);
    std::vector<std::string> valid;
    for (const PmuGroup* group : groups_of(family)) {
        if (group->name != cube_pipes_group) valid.push_back(spell(*group));
    }
    throw std::invalid_argument(
        fmt::format("'{}' is no PMU group of {}; give the name or the number of {}, or up to {} events as in "
                    "Custom:0x49,0x8",
                    choice, chip_of(family).name, fmt::join(valid, ", "), counters_of(family)));
}

std::string problem_on_every_chip(std::string_view choice) {
    for (const Chip& chip : supported_chips()) {
        if (find_pmu(chip.family, choice)) return "";
    }
    try {
        choose_pmu(supported_chips().front().family, choice);  // for its message
        return "";
    } catch (const std::invalid_argument& error) {
        return error.what();
    }
}

CoreGroup choose_core_group(Family family, std::string_view choice) {
    std::vector<std::string> valid;
    for (const PmuGroup* group : groups_of(family)) {
        if (group->pypto.counter_names.empty()) continue;
        if (choice == group->pypto.number || choice == group->name) {
            return {find_pmu(family, group->pypto.number)->cube, group->pypto.counter_names};
        }
        valid.push_back(spell(*group));
    }
    throw std::invalid_argument(fmt::format("'{}' is no PMU group of PyPTO's; give the name or the number of {}",
                                            choice, fmt::join(valid, ", ")));
}

std::string pmu_choice_of_environment() { return pmu_variable().second; }

std::optional<PmuSetup> pmu_of_environment(Family family) {
    const auto [name, value] = pmu_variable();
    if (*value == '\0') return std::nullopt;
    try {
        return choose_pmu(family, value);
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(fmt::format("in the environment's {}, {}", name, error.what()));
    }
}

}  // namespace npupipe::wire
