// What differs from one family of chips to another, as data. Code asks for a trait, and never tests the family.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace npupipe::wire {

/// Names a row of traits. Chips of one family share their records, PMU events and formulas.
enum class Family : std::uint8_t { ascend_910b, ascend_310b, ascend_950 };

/// How the time for which a task kept its cores busy is worked out.
enum class CoreTime : std::uint8_t {
    cycles_at_logged_frequency,
    cycles_at_rated_frequency,  ///< rounded to 0.01 us
    measured,                   ///< from the times in the PMU records, rounded to 0.01 us
};

struct Chip {
    /// Habits of the vendor's exporter on this chip, which npupipe's tables follow.
    struct Exporter {
        bool omits_overflowed_counters = false;
        /// A mixed kernel's helping cores get zeros if the number of their blocks is unknown, as at level 0.
        bool needs_mix_block_count = false;
        bool zeroes_utilization_of_idle_cube = false;
        bool counts_calls_before_start = false;  ///< in api_statistic
        bool prints_absent_marks = false;        ///< as N/A in step_trace; the others print 0
    };

    std::string_view name;
    Family family;

    std::string (*sqe_type_name)(std::uint32_t);
    bool has_subtasks = false;
    bool has_process_wide_ids = false;  ///< tasks are numbered across all streams, and device records name no stream
    bool has_frequency_log = false;
    bool has_soc_pmu = false;  ///< its L2 cache counters are in socpmu.data, and count other events

    std::size_t pmu_counters;
    bool has_vector_cores = false;      ///< if not, one kind of core does all the work, and counts as the cube
    bool has_cube_pipes_group = false;  ///< for PipeUtilization, its cube cores count `cube_pipes_group`
    CoreTime core_time;

    Exporter exporter;
};

std::span<const Chip> supported_chips();

const Chip& chip_of(Family family);

/// Throws std::runtime_error, naming the chip, if it is not supported.
const Chip& chip_of(std::int64_t platform_version);

}  // namespace npupipe::wire
