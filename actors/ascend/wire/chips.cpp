#include "wire/chips.hpp"

#include <fmt/core.h>

#include <array>
#include <optional>
#include <stdexcept>

#include "wire/enumerations.hpp"

namespace npupipe::wire {
namespace {

/// In the order of `Family`.
constexpr auto chips = std::to_array<Chip>({
    {
        .name = "910B",
        .family = Family::ascend_910b,
        .sqe_type_name = sqe_type_name,
        .has_subtasks = true,
        .has_frequency_log = true,
        .pmu_counters = 8,
        .has_vector_cores = true,
        .has_cube_pipes_group = true,
        .core_time = CoreTime::cycles_at_logged_frequency,
        .exporter = {.needs_mix_block_count = true},
    },
    {
        .name = "310B",
        .family = Family::ascend_310b,
        .sqe_type_name = sqe_type_name,
        .has_frequency_log = true,
        .pmu_counters = 8,
        .core_time = CoreTime::cycles_at_rated_frequency,
        .exporter = {.omits_overflowed_counters = true,
                     .zeroes_utilization_of_idle_cube = true,
                     .counts_calls_before_start = true,
                     .prints_absent_marks = true},
    },
    {
        .name = "950",
        .family = Family::ascend_950,
        .sqe_type_name = sqe_type_name_950,
        .has_process_wide_ids = true,
        .has_soc_pmu = true,
        .pmu_counters = 10,
        .has_vector_cores = true,
        .core_time = CoreTime::measured,
    },
});

struct Platform {
    std::int64_t version;
    std::string_view name;
    std::optional<Family> family;  ///< if it is supported
};

constexpr auto platforms = std::to_array<Platform>({
    {0, "Ascend 310"},
    {1, "Ascend 910A"},
    {2, "the embedded part V3_1_0"},
    {3, "the embedded part V3_2_0"},
    {4, "Ascend 310P"},
    {5, "Ascend 910B and 910_93", Family::ascend_910b},
    {7, "Ascend 310B", Family::ascend_310b},
    {8, "V1_1_2, a relative of 310B,"},
    {9, "the embedded part V5_1_0"},
    {11, "V1_1_3, a relative of 310B,"},
    {15, "Ascend 950", Family::ascend_950},
    {16, "V6_2_0, a successor of 950,"},
});

}  // namespace

std::span<const Chip> supported_chips() { return chips; }

const Chip& chip_of(Family family) { return chips.at(static_cast<std::size_t>(family)); }

const Chip& chip_of(std::int64_t platform_version) {
    std::string_view name = "an unknown chip";
    for (const Platform& platform : platforms) {
        if (platform.version != platform_version) continue;
        if (platform.family) return chip_of(*platform.family);
        name = platform.name;
    }
    throw std::runtime_error(
        fmt::format("{} (platform_version {}) is not supported. npupipe reads 910B, 910_93, 310B and 950 captures",
                    name, platform_version));
}

}  // namespace npupipe::wire
