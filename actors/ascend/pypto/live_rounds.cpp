#include "pypto/live_rounds.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace npupipe::actors {
namespace {

/// A header has only its core's latest type, which may be that of a later round with another block count. The number
/// of cores that stamped a round gives its block count, and so their types.
void retype_cores(Round& round) {
    std::set<std::uint32_t> stamped;
    for (const StageStamp& stamp : round.stamps) {
        if (stamp.is_of_core()) stamped.insert(stamp.lane);
    }
    constexpr std::uint32_t per_block = 1 + wire::vector_cores_per_cube;
    if (stamped.empty() || stamped.size() % per_block != 0 || *stamped.rbegin() + 1 != stamped.size()) return;
    const std::size_t cubes = stamped.size() / per_block;
    for (StageStamp& stamp : round.stamps) {
        if (stamp.is_of_core()) stamp.kind = stamp.lane < cubes ? LaneKind::cube : LaneKind::vector;
    }
    for (CoreRun& run : round.runs) {
        if (run.core.index < stamped.size())
            run.core.type = run.core.index < cubes ? NPUPIPE_CORE_AIC : NPUPIPE_CORE_AIV;
    }
}

}  // namespace

std::int64_t LiveRounds::latest_start_ns() const {
    std::int64_t latest_ns = 0;
    for (const CoreRun& run : trace_.runs) latest_ns = std::max(latest_ns, run.start_ns);
    return latest_ns;
}

std::vector<Round> LiveRounds::take(std::int64_t finished) {
    if (finished != INT64_MAX && std::exchange(finished_, finished) == finished) return {};
    const auto is_late = [&](const StageStamp& stamp) { return stamp.round < next_number_; };
    if (std::erase_if(trace_.stamps, is_late) > 0) account_.note(core::reason::stages_missing);

    order_runs(trace_, account_);
    std::vector<Round> rounds = cut_rounds(trace_, next_number_);
    const auto open =
        std::find_if(rounds.begin(), rounds.end(), [&](const Round& each) { return each.number >= finished; });
    for (auto round = open; round != rounds.end(); ++round) {
        trace_.runs.insert(trace_.runs.end(), std::move_iterator{round->runs.begin()},
                           std::move_iterator{round->runs.end()});
        trace_.stamps.insert(trace_.stamps.end(), round->stamps.begin(), round->stamps.end());
    }
    rounds.erase(open, rounds.end());
    for (Round& round : rounds) {
        retype_cores(round);
        for (const CoreRun& run : round.runs) {
            if (run.core.type > NPUPIPE_CORE_AIC || !seen_cores_.insert(run.core).second) continue;
            const npupipe_core_type other = run.core.type == NPUPIPE_CORE_AIC ? NPUPIPE_CORE_AIV : NPUPIPE_CORE_AIC;
            have_types_varied_ |= seen_cores_.contains({run.core.index, other});
        }
        round.has_stale_types = have_types_varied_ && round.stamps.empty();
    }
    if (!rounds.empty()) next_number_ = rounds.back().number + 1;
    return rounds;
}

}  // namespace npupipe::actors
