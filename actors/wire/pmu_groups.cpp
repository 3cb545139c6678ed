#include "wire/pmu_groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <stdexcept>

namespace npupipe::wire {
namespace {

struct Group {
    std::string_view number;  ///< empty if PyPTO has none for it
    std::string_view name;
    std::vector<std::uint16_t> events;
    std::vector<std::uint16_t> numbered_events;  ///< where PyPTO's differ
};

std::vector<Group> groups_of(Family family) {
    // clang-format off
    if (family == Family::ascend_950) return {
        {"1", "ArithmeticUtilization", {0x323, 0x324}},
        {"2", "PipeUtilization", {0x501, 0x301, 0x1, 0x701, 0x202, 0x203, 0x34, 0x35, 0x714}},
        {"4", "Memory", {0x400, 0x401, 0x56f, 0x571, 0x570, 0x572, 0x707, 0x709},
                  {0, 0, 0x400, 0x401, 0x56f, 0x571, 0x570, 0x572, 0x707, 0x709}},
        {"5", "MemoryL0", {0x304, 0x703, 0x306, 0x705, 0x712, 0x30a, 0x308}},
        {"6", "ResourceConflictRatio", {0x540, 0x556, 0x502, 0x528}, {0x3556, 0x3540, 0x3502, 0x3528}},
        {"7", "MemoryUB", {0x3, 0x5, 0x70c, 0x206, 0x204, 0x571, 0x572}},
        {"8", "L2Cache", {0x424, 0x425, 0x426, 0x42a, 0x42b, 0x42c}},
    };
    const bool is_310b = family == Family::ascend_310b;
    return {
        {"1", "ArithmeticUtilization", {0x49, 0x4a, 0x4b, 0x4c, 0x4d, 0x4e, 0x4f}},
        {"2", "PipeUtilization", {0x8, 0xa, 0x9, 0xb, 0xc, 0xd, 0x54, 0x55}, {0x8, 0xa, 0x9, 0xb, 0xc, 0xd, 0x55, 0x54}},
        {"4", "Memory", {0x15, 0x16, 0x31, 0x32, 0xf, 0x10, 0x12, 0x13}},
        {"5", "MemoryL0", {0x1b, 0x1c, 0x21, 0x22, 0x27, 0x28, 0x29, 0x2a}, {0x1b, 0x1c, 0x21, 0x22, 0x27, 0x28}},
        {"6", "ResourceConflictRatio", {0x64, 0x65, 0x66}},
        is_310b ? Group{"7", "MemoryUB", {0x37, 0x38, 0x1a5, 0x1a6, 0x17f, 0x180, 0x191}}
                : Group{"7", "MemoryUB", {0x10, 0x13, 0x37, 0x38, 0x3d, 0x3e, 0x43, 0x44},
                                         {0x3d, 0x10, 0x13, 0x3e, 0x43, 0x44, 0x37, 0x38}},
        {"8", "L2Cache", {0x500, 0x502, 0x504, 0x506, 0x508, 0x50a}},
        is_310b ? Group{"", "PipelineExecuteUtilization", {0x12c, 0x49, 0x4a, 0x9, 0x302, 0xc, 0xd, 0x303}}
                : Group{"", "MemoryAccess", {0x32, 0x3d, 0x3e, 0x206, 0x20c, 0x50c, 0x50d, 0x50e}},
    };
    // clang-format on
}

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

std::size_t counters_of(Family family) { return family == Family::ascend_950 ? 10 : 8; }

}  // namespace

std::optional<PmuSetup> find_pmu(Family family, std::string_view choice) {
    if (constexpr std::string_view custom = "Custom:"; choice.starts_with(custom)) {
        const PmuSide side{std::string{choice}, read_events(choice.substr(custom.size()))};
        if (!side.events.empty() && side.events.size() <= counters_of(family)) return PmuSetup{side, side};
    }
    for (const Group& group : groups_of(family)) {
        const bool by_number = !choice.empty() && choice == group.number;
        if (!by_number && choice != group.name) continue;
        const bool differs = by_number && !group.numbered_events.empty();
        const PmuSide side{std::string{group.name}, differs ? group.numbered_events : group.events};
        if (family != Family::ascend_910b || choice != "PipeUtilization") return PmuSetup{side, side};
        return PmuSetup{{"PipeUtilizationExct", {0x416, 0x417, 0x9, 0x302, 0xc, 0x303, 0x54, 0x55}}, side};
    }
    return std::nullopt;
}

PmuSetup choose_pmu(Family family, std::string_view choice) {
    if (std::optional<PmuSetup> found = find_pmu(family, choice)) return *std::move(found);
    std::vector<std::string> valid;
    for (const Group& group : groups_of(family)) {
        valid.push_back(group.number.empty() ? std::string{group.name}
                                             : fmt::format("{} ({})", group.name, group.number));
    }
    throw std::invalid_argument(
        fmt::format("'{}' is no PMU group of {}; give the name or the number of {}, or up to {} events as in "
                    "Custom:0x49,0x8",
                    choice,
                    family == Family::ascend_950    ? "950"
                    : family == Family::ascend_310b ? "310B"
                                                    : "910B",
                    fmt::join(valid, ", "), counters_of(family)));
}

std::optional<PmuSetup> pmu_of_environment(Family family) {
    for (const char* name : {"PYPTO_PROF_PMU_EVENT_TYPE", "PROF_PMU_EVENT_TYPE"}) {
        const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the library never sets one
        if (value == nullptr || *value == '\0') continue;
        try {
            return choose_pmu(family, value);
        } catch (const std::invalid_argument& error) {
            throw std::invalid_argument(fmt::format("in the environment's {}, {}", name, error.what()));
        }
    }
    return std::nullopt;
}

}  // namespace npupipe::wire
