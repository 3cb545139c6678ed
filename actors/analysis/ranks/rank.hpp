// What the merge keeps of one rank, which is one device of one capture.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "record/names.hpp"

namespace npupipe::actors::ranks {

inline constexpr std::int64_t max_ranks = 1 << 20;
inline constexpr std::int64_t no_step = -1;

struct Collective {
    std::int64_t step;  ///< or no_step
    std::int64_t index;
    core::Name name;
    std::int64_t start_ns;  ///< on the rank's own clock
    std::int64_t time_ns;

    std::pair<std::int64_t, std::int64_t> key() const { return {step, index}; }
    std::int64_t end_ns() const { return start_ns + time_ns; }
};

struct Membership {
    core::Name group;
    std::optional<std::int64_t> rank;  ///< within the group
    std::int64_t size;                 ///< 0 if unknown
    std::vector<Collective> samples;   ///< sorted by key
};

struct Transfers {
    core::Name group;
    std::int64_t remote_rank;  ///< within the group
    core::Name link;
    std::int64_t size_class;
    std::int64_t count;
    double bytes;
    double ns;
    double deviation_ns;  ///< of one
};

struct Step {
    std::int64_t number;
    std::int64_t start_ns;  ///< 0 if unknown
    std::int64_t time_ns;
    std::int64_t computing_ns;
    std::int64_t free_ns;
};

/// Of an operator, or of the gaps before it.
struct NamedTime {
    core::Name name;
    double ns;
};

struct Times {
    std::int64_t window_ns = 0;
    std::int64_t computing_ns = 0;
    std::int64_t communication_ns = 0;
    std::int64_t free_ns = 0;
};

/// How far a rank's clock is ahead of the reference's.
struct ClockLine {
    std::int64_t at_ns = 0;  ///< on the rank's own clock
    std::int64_t offset_ns = 0;
    double drift = 0;
    std::int64_t error_ns = 0;
    std::size_t collectives = 0;  ///< that it was fitted to
    std::int64_t reference = 0;   ///< that rank's number

    std::int64_t aligned(std::int64_t ns) const {
        return ns - offset_ns - static_cast<std::int64_t>(drift * static_cast<double>(ns - at_ns));
    }
};

enum class Cause : std::uint8_t { none, compute, host, idle, link };

struct Rank {
    // From its summary.
    std::string summary;  ///< the file
    std::string host;
    std::int64_t device = 0;
    std::int64_t capture_start_ns = 0;
    std::optional<std::int64_t> stated_number;
    bool is_complete = true;
    bool needs_level_1 = false;  ///< it is an NPU's, and was profiled at level 0
    bool is_imported = false;
    std::string filter;  ///< what it kept; empty without one
    std::int64_t kernels = 0;
    bool has_times = true;  ///< false if its profile has only the durations of kernels
    Times whole;
    std::int64_t overlapped_ns = 0;
    Times shared;                     ///< between its first collective and its last
    bool shares_whole_steps = false;  ///< its profile does not say when kernels ran, so `shared` is of its whole steps
    std::int64_t shared_collectives = 0;
    std::optional<std::int64_t> shared_late_ns;  ///< unknown without launch times
    std::vector<Membership> groups;
    std::vector<Transfers> transfers;
    std::vector<Step> steps;
    std::vector<NamedTime> operators;
    std::vector<NamedTime> gaps;

    // From the merge.
    std::int64_t number = 0;
    std::string_view number_source;
    std::optional<ClockLine> clock;
    std::int64_t arrivals = 0;
    std::int64_t last_arrivals = 0;
    bool is_idle = false;
    std::optional<double> excess;  ///< of its own time over its peers', as a share of the shared window
    std::size_t job = 0;           ///< equal for the ranks that it was compared with
    Cause cause = Cause::none;
};

}  // namespace npupipe::actors::ranks
