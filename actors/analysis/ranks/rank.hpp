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
inline constexpr std::int64_t unknown_place = -1;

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
    std::int64_t collectives = 0;      ///< that it ran, of which those are a sample
    std::optional<std::int64_t> tag;   ///< the three digits that stand for the group in the names of its collectives

    // Its sends and receives.
    std::vector<Collective> p2p_samples;
    std::int64_t p2p_count = 0;
    std::int64_t p2p_ns = 0;

    /// False for level 0's stand-in for all groups, and for that of the operators that wait for other ranks.
    bool is_named = true;
};

struct Transfers {
    core::Name group;
    std::int64_t remote_rank;  ///< within the group, or unknown_place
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
    bool is_cut = false;
};

/// Of an operator, or of the gaps before it.
struct NamedTime {
    core::Name name;
    double ns;
    double count = 0;
    double bytes = 0;  ///< of all the calls' inputs and outputs; 0 if unknown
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
    bool is_apart = false;        ///< nothing ties that rank's clock to the job's first reference

    std::int64_t aligned(std::int64_t ns) const {
        return ns - offset_ns - static_cast<std::int64_t>(drift * static_cast<double>(ns - at_ns));
    }
};

/// What profiler_metadata.json says. A size is 0 where it is unknown.
struct StatedLayout {
    std::int64_t ranks = 0;
    std::int64_t tensor = 0;
    std::int64_t pipeline = 0;
    std::int64_t data = 0;
    std::int64_t context = 0;
    std::int64_t expert = 0;
    std::optional<std::int64_t> stage;
};

enum class Cause : std::uint8_t { none, compute, host, idle, link, work, expert };
/// Which operators take longer for the same calls, on a rank whose cause is `compute`.
enum class Slowness : std::uint8_t { unknown, most_operators, few_operators };
enum class Confidence : std::uint8_t { low, medium, high };

/// From the sampled collectives, scaled up to all of them.
struct Waits {
    double own_ns = 0;
    double transfer_ns = 0;
    double caused_ns = 0;                ///< the waits of all other ranks that begin at this one
    double caused_first_ns = 0;          ///< the part of that in their first collectives
    std::optional<std::int64_t> source;  ///< the rank at which most of its own waiting begins
};

struct Rank {
    // From its summary.
    std::string file;     ///< as it was given, which may be before it got its final name
    std::string summary;  ///< that final name
    std::string host;
    std::int64_t device = 0;
    std::int64_t capture_start_ns = 0;
    std::optional<std::int64_t> stated_number;
    StatedLayout layout;
    bool is_complete = true;
    std::int64_t lost_records = 0;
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
    bool has_inferred_steps = false;
    std::vector<NamedTime> operators;
    std::vector<NamedTime> gaps;

    // From the merge.
    std::int64_t number = 0;
    std::string_view number_source;
    std::string machine;  ///< equal for the ranks of one host, also if its name is unknown; empty if nothing tells
    std::optional<ClockLine> clock;
    std::optional<std::int64_t> stage;
    std::size_t component = 0;  ///< equal for the ranks that groups connect, directly or not
    Waits waits;
    std::int64_t arrivals = 0;
    std::int64_t last_arrivals = 0;
    bool is_idle = false;
    std::optional<double> excess;  ///< of its own time over its peers', as a share of the shared window
    bool is_judged = false;        ///< it was compared with its peers or, without any, with the other stages
    Cause cause = Cause::none;
    Slowness slowness = Slowness::unknown;
    double cost = 0;                    ///< of its cause, as a share of the run
    bool has_slower_kernels = false;    ///< but it holds nobody up
    bool has_doubtful_experts = false;  ///< they take longer, but that may be noise
    Confidence confidence = Confidence::low;

    /// Whether its clock is known against that of the job's first aligned rank.
    bool has_offset() const { return clock && !clock->is_apart; }
    bool communicates() const { return !groups.empty() || shared_collectives > 0 || whole.communication_ns > 0; }
    /// How many collectives, sends and receives it ran.
    std::int64_t exchanges() const {
        return shared_collectives + (shares_whole_steps || shared_collectives == 0 ? 0 : 1);
    }
};

}  // namespace npupipe::actors::ranks
