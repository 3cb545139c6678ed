// Turns a choice of PMU group, by name, number or environment, into the events that each kind of core counts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wire/chips.hpp"

namespace npupipe::wire {

/// What one kind of core counts.
struct PmuSide {
    std::string group;
    std::vector<std::uint16_t> events;  ///< in the order of the counters
};

struct PmuSetup {
    PmuSide cube;
    PmuSide vector;
};

/// A name gives msprof's events for that group, a number PyPTO's, and "Custom:0x49,0x8" those that it lists.
std::optional<PmuSetup> find_pmu(Family family, std::string_view choice);

/// The same for a user's choice. Throws std::invalid_argument, listing the valid ones.
PmuSetup choose_pmu(Family family, std::string_view choice);

/// For when the chip is not known yet. Empty if some chip has the group.
std::string problem_on_every_chip(std::string_view choice);

/// What PyPTO counts on both kinds of core.
struct CoreGroup {
    PmuSide side;
    std::string_view counter_names;  ///< of the counters in use, with spaces in between
};

/// Takes a name or a number. Throws std::invalid_argument, listing the valid ones.
CoreGroup choose_core_group(Family family, std::string_view choice);

std::size_t counters_of(Family family);

/// The choice in PYPTO_PROF_PMU_EVENT_TYPE or, failing that, in its older name PROF_PMU_EVENT_TYPE.
/// Empty if neither is set.
std::string pmu_choice_of_environment();

/// The group of that choice. Throws std::invalid_argument, naming the variable.
std::optional<PmuSetup> pmu_of_environment(Family family);

}  // namespace npupipe::wire
