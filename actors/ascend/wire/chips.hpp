// What differs from one family of chips to another, as data. Code asks for a trait, and never tests the family.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "wire/channel.hpp"

namespace npupipe::wire {

/// Names a row of traits. Chips of one family share their records, PMU events and formulas.
enum class Family : std::uint8_t { ascend_910b, ascend_310b, ascend_950, ascend_310p, ascend_910a };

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
        bool keeps_fractions_of_ns = false;      ///< in the duration by which cube_utilization is divided
        bool counts_calls_before_start = false;  ///< in api_statistic
        bool prints_absent_marks = false;        ///< as N/A in step_trace; the others print 0
        bool blanks_vector_columns = false;      ///< see GroupColumn::is_blank_on_310b
        bool omits_context_columns = false;      ///< op_summary has no Mix Block Num and no Context ID
    };

    /// The events whose sum is a figure of the L2 cache. 0 for none.
    struct L2Events {
        std::array<std::uint16_t, 2> requests{0xfb, 0xfc};
        std::array<std::uint16_t, 2> hits{0x90, 0x91};
        std::array<std::uint16_t, 2> victims{0x9c};
    };

    std::string_view name;
    Family family;

    Feed log_feed = Feed::soc_log;
    Feed pmu_feed = Feed::pmu;
    std::string (*sqe_type_name)(std::uint32_t);
    bool has_subtasks = false;
    bool has_process_wide_ids = false;  ///< tasks are numbered across all streams, and device records name no stream
    bool logs_ai_cpu_tasks = true;      ///< if not, their begins and ends are in the scheduler's track
    bool logs_control_tasks = true;     ///< if not, a task other than a kernel may be in that track, or nowhere
    bool has_frequency_log = false;
    bool has_soc_pmu = false;  ///< its L2 cache counters are in socpmu.data, and count other events
    L2Events l2_events;        ///< unless it has that file

    std::size_t pmu_counters;
    bool has_vector_cores = false;      ///< if not, one kind of core does all the work, and counts as the cube
    bool has_cube_pipes_group = false;  ///< for PipeUtilization, its cube cores count `cube_pipes_group`
    CoreTime core_time;

    Exporter exporter;

    /// False for a feed that only other chips have, or that has other records on this one.
    constexpr bool writes(Feed feed) const {
        if (is_task_log(feed) || is_pmu_log(feed)) return feed == log_feed || feed == pmu_feed;
        return feed != Feed::soc_pmu || has_soc_pmu;
    }
};

std::span<const Chip> supported_chips();

const Chip& chip_of(Family family);

/// Throws std::runtime_error, naming the chip, if it is not supported.
const Chip& chip_of(std::int64_t platform_version);

}  // namespace npupipe::wire
