#include "wire/chips.hpp"

#include <fmt/core.h>

#include <array>
#include <optional>
#include <stdexcept>

#include "wire/enumerations.hpp"

namespace npupipe::wire {
namespace {

constexpr Chip::Exporter exporter_of_hwts{.zeroes_utilization_of_idle_cube = true,
                                          .keeps_fractions_of_ns = true,
                                          .counts_calls_before_start = true,
                                          .prints_absent_marks = true,
                                          .omits_context_columns = true};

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
                     .keeps_fractions_of_ns = true,
                     .counts_calls_before_start = true,
                     .prints_absent_marks = true,
                     .blanks_vector_columns = true},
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
    {
        .name = "310P",
        .family = Family::ascend_310p,
        .log_feed = Feed::hwts_log,
        .pmu_feed = Feed::hwts_pmu,
        .sqe_type_name = sqe_type_name_310p,
        .logs_control_tasks = false,
        .l2_events = {{0x78, 0x79}, {0x6a}, {0x71}},
        .pmu_counters = 8,
        .core_time = CoreTime::cycles_at_rated_frequency,
        .exporter = exporter_of_hwts,
    },
    {
        .name = "910A",
        .family = Family::ascend_910a,
        .log_feed = Feed::hwts_log,
        .pmu_feed = Feed::hwts_pmu,
        .sqe_type_name = sqe_type_name_910a,
        .logs_ai_cpu_tasks = false,
        .logs_control_tasks = false,
        .l2_events = {{0x59}, {0x5b}, {0x5c}},
        .pmu_counters = 8,
        .core_time = CoreTime::cycles_at_rated_frequency,
        .exporter = exporter_of_hwts,
    },
});

struct Platform {
    std::int64_t version;
    std::string_view name;
    std::optional<Family> family;  ///< if it is supported
};

constexpr auto platforms = std::to_array<Platform>({
    {0, "Ascend 310"},
    {1, "Ascend 910A", Family::ascend_910a},
    {2, "the embedded part V3_1_0"},
    {3, "the embedded part V3_2_0"},
    {4, "Ascend 310P", Family::ascend_310p},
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
    throw std::runtime_error(fmt::format(
        "{} (platform_version {}) is not supported. npupipe reads 910A, 910B, 910_93, 310P, 310B and 950 captures",
        name, platform_version));
}

}  // namespace npupipe::wire
