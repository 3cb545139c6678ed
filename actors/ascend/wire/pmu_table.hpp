// The PMU metric groups: the events that each counts on each chip, and the formulas of its columns.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wire/chips.hpp"

namespace npupipe::wire {

/// The formula of a column, where x is the weighted sum of its events and C the cores' cycles.
enum class Form : std::uint8_t {
    pipe,       ///< two columns: the task's time * x / C, and x / C
    ratio,      ///< x / C
    bandwidth,  ///< x bytes over the time of C cycles at the rated frequency, in GiB/s
    count,      ///< x
    quotient,   ///< the first event's count over the second's
};

/// On a chip with two kinds of core, which kinds have the column.
enum class Cores : std::uint8_t { both, cube, vector };

struct Term {
    std::uint16_t event;
    double weight = 1;
};

struct GroupColumn {
    std::string name;
    Form form;
    Cores cores;
    std::vector<Term> terms;
    bool is_blank_on_310b = false;  ///< the vendor prints the header there, and N/A below it
};

struct PmuGroup {
    struct Pypto {
        std::string_view number;            ///< empty if it lacks the group
        std::vector<std::uint16_t> events;  ///< where they differ from msprof's
        std::string_view counter_names;     ///< of the counters in use, with spaces in between
    };

    std::string_view name;
    unsigned families;
    std::vector<std::uint16_t> events;  ///< msprof's, in the order of the counters
    std::vector<GroupColumn> columns;
    Pypto pypto;
};

/// What 910B's cube cores count when PipeUtilization is asked for. It cannot be chosen itself.
inline constexpr std::string_view cube_pipes_group = "PipeUtilizationExct";

std::vector<const PmuGroup*> groups_of(Family family);

/// Which counter counts an event, if any.
std::optional<std::size_t> counter_of(std::span<const std::uint16_t> events, std::uint16_t event);

/// Null if the chip has no such group.
const PmuGroup* find_group(Family family, std::string_view name);

}  // namespace npupipe::wire
