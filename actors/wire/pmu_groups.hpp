// Which events the collectors count for each PMU group.
#pragma once

#include <cstdint>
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
/// Throws std::invalid_argument, listing the valid choices.
PmuSetup choose_pmu(Family family, std::string_view choice);

/// PYPTO_PROF_PMU_EVENT_TYPE or, failing that, its older name PROF_PMU_EVENT_TYPE. Empty if neither is set.
std::string pmu_choice_of_environment();

}  // namespace npupipe::wire
