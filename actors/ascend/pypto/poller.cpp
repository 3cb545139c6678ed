#include "pypto/poller.hpp"

#include <algorithm>
#include <utility>

#include "pypto/trace_reader.hpp"

namespace npupipe::actors {
namespace {

namespace layout = wire::core_buffer;

/// Polls in a dump. Two take an entry; the rest are for copies that fail.
constexpr int dump_passes = 64;

std::size_t stamped(std::int64_t rounds) { return std::clamp<std::int64_t>(rounds, 0, layout::max_rounds); }

/// Where an entry's set or wait times are in their array. Empty if they lie outside it.
std::pair<std::size_t, std::size_t> sync_range(const wire::CoreEntry& entry, std::size_t which) {
    const std::size_t first = (entry.sync_offsets[which] - layout::sync_times(which)) / sizeof(std::uint64_t);
    const std::size_t count = std::max<std::int16_t>(entry.sync_counts[which], 0);
    if (first > layout::max_syncs || count > layout::max_syncs - first) return {};
    return {first, first + count};
}

}  // namespace

std::size_t CorePoller::Lane::entry_count() const {
    return std::clamp<std::int64_t>(header.task_count, 0, layout::max_entries);
}

CorePoller::CorePoller(wire::DeviceMemoryAccess& memory, std::span<const wire::DeviceAddress> buffers,
                       wire::DeviceAddress thread_stages, const wire::CoreArch& arch, core::Account& account)
    : memory_{memory}, thread_stages_{thread_stages}, arch_{arch}, clock_{arch}, account_{account} {
    for (const wire::DeviceAddress address : buffers) {
        lanes_.push_back({address, static_cast<std::uint32_t>(lanes_.size())});
    }
}

template <class Value>
bool CorePoller::copy(std::span<Value> to, wire::DeviceAddress from) {
    if (to.empty()) return true;
    bytes_copied_ += to.size_bytes();
    if (memory_.copy_to_host(std::as_writable_bytes(to), from) == 0) return true;
    account_.note(core::reason::copy_failed);
    is_behind_ = true;
    return false;
}

/// The headers of all buffers are read, which is how a change of the block count is followed.
void CorePoller::poll(CoreTrace& trace) {
    is_behind_ = false;
    for (Lane& lane : lanes_) {
        read_header(lane);
        read_entries(lane, trace);
        while (lane.stage_blocks < stamped(lane.earlier_rounds) && read_stage_block(lane, trace)) ++lane.stage_blocks;
    }
    // The threads leave a round after the cores.
    while (thread_stages_ != 0 && thread_rounds_ < stamped(ending_rounds_) && read_thread_stages(trace))
        ++thread_rounds_;
    list_cores(trace);

    // The other cores leave a round with the first, so a poll later their entries are seen, and after two taken.
    if (!is_behind_) finished_rounds_ = ending_rounds_;
    ending_rounds_ = is_behind_ ? finished_rounds_ : lanes_.front().earlier_rounds;
}

Core CorePoller::core_of(const Lane& lane) const {
    if (&lane == &lanes_.back()) return {lane.index, NPUPIPE_CORE_AI_CPU};
    return {lane.index, core_type_of(lane.header.type).value_or(NPUPIPE_CORE_OTHER)};
}

void CorePoller::read_header(Lane& lane) {
    lane.earlier_rounds = lane.header.round_count;
    wire::CoreHeader header{};
    if (!copy(std::span{&header, 1}, lane.address)) return;
    lane.is_unread = false;
    const std::size_t before = lane.entry_count();
    lane.header = header;
    if (before < layout::max_entries && lane.entry_count() == layout::max_entries) {
        account_.note(core::reason::core_buffer_full);
    } else if (lane.entry_count() < before) {
        account_.note(core::reason::core_buffer_cleared);
        lane.done = 0;
        lane.pending.clear();
    }
}

void CorePoller::read_entries(Lane& lane, CoreTrace& trace) {
    std::vector<wire::CoreEntry> seen(lane.entry_count() - lane.done);
    if (seen.empty() || !copy(std::span{seen}, lane.address + layout::entry(lane.done))) return;

    const std::size_t known = lane.pending.size();
    for (std::size_t i = known; i < seen.size(); ++i) lane.pending.push_back({seen[i], core_of(lane)});
    std::vector<Pending*> confirmed;
    std::vector<CoreRun> runs;
    for (std::size_t i = 0; i < known; ++i) {
        Pending& pending = lane.pending[i];
        if (pending.is_taken) continue;
        if (pending.core.type == NPUPIPE_CORE_OTHER) pending.core = core_of(lane);
        const bool is_same = std::exchange(pending.entry, seen[i]) == seen[i];
        std::optional<CoreRun> run = run_of(seen[i].times, pending.core, clock_);
        if (is_same && run && seen[i].times.start != 0) {
            confirmed.push_back(&pending);
            runs.push_back(*std::move(run));
        } else {
            account_.note(core::reason::entry_reread);
            is_behind_ = true;
        }
    }
    if (arch_.has_sync_times && !read_syncs(lane, confirmed, runs)) return;

    trace.runs.insert(trace.runs.end(), std::move_iterator{runs.begin()}, std::move_iterator{runs.end()});
    for (Pending* pending : confirmed) pending->is_taken = true;
    const auto first_open =
        std::find_if(lane.pending.begin(), lane.pending.end(), [](const Pending& each) { return !each.is_taken; });
    lane.done += first_open - lane.pending.begin();
    lane.pending.erase(lane.pending.begin(), first_open);
}

/// Each task's times follow those of the one before, so one copy for each kind serves all.
bool CorePoller::read_syncs(const Lane& lane, std::span<Pending* const> entries, std::span<CoreRun> runs) {
    for (const std::size_t which : {0, 1}) {
        std::size_t begin = layout::max_syncs;
        std::size_t end = 0;
        for (const Pending* pending : entries) {
            const auto [first, last] = sync_range(pending->entry, which);
            if (first == last && pending->entry.sync_counts[which] != 0) account_.note(core::reason::sync_corrupt);
            if (first == last) continue;
            begin = std::min(begin, first);
            end = std::max(end, last);
        }
        std::vector<std::int64_t> times(end - std::min(begin, end));
        if (!copy(std::span{times}, lane.address + layout::sync_times(which) + begin * sizeof(std::int64_t)))
            return false;
        for (std::size_t i = 0; i < entries.size(); ++i) {
            const auto [first, last] = sync_range(entries[i]->entry, which);
            for (std::size_t at = first; at < last; ++at) {
                const std::int64_t time_ns = clock_.ns(times[at - begin]).value_or(0);
                if (time_ns == 0) continue;
                runs[i].syncs.push_back(
                    {time_ns, static_cast<std::uint32_t>(at - first), static_cast<std::uint32_t>(which)});
            }
        }
    }
    return true;
}

/// A core counts only the rounds that it was in. The first is in all, so its times tell which round a block is of.
bool CorePoller::read_stage_block(const Lane& lane, CoreTrace& trace) {
    const bool is_first = lane.index == 0;
    const wire::DeviceAddress block = lane.address + layout::stage_block(lane.stage_blocks);
    std::uint64_t count = 0;
    if (!copy(std::span{&count, 1}, block)) return false;
    std::vector<wire::CoreStamp> raw(std::min<std::uint64_t>(count, layout::max_stamps));
    if (!copy(std::span{raw}, block + sizeof count)) return false;

    std::vector<StageStamp> stamps;
    const LaneKind kind = lane.header.type == wire::core_type::cube ? LaneKind::cube : LaneKind::vector;
    for (const wire::CoreStamp& stamp : raw) {
        const std::int64_t end_ns = clock_.ns(static_cast<std::int64_t>(stamp.time)).value_or(0);
        if (end_ns == 0 || stamp.stage >= wire::core_stage_names.size()) continue;
        stamps.push_back({end_ns, 0, kind, lane.index, static_cast<std::uint32_t>(stamp.stage),
                          static_cast<std::uint32_t>(stamp.device_task)});
    }
    const auto [earliest, latest] = std::minmax_element(
        stamps.begin(), stamps.end(), [](const auto& a, const auto& b) { return a.end_ns < b.end_ns; });
    if (is_first) round_ends_ns_.push_back(stamps.empty() ? 0 : latest->end_ns);
    if (stamps.empty()) return true;

    const auto round = std::find_if(round_ends_ns_.begin(), round_ends_ns_.end(),
                                    [begin_ns = earliest->end_ns](std::int64_t end_ns) { return end_ns >= begin_ns; });
    if (round == round_ends_ns_.end())
        return round_ends_ns_.size() == layout::max_rounds;  // past the last, or not yet known
    for (StageStamp& stamp : stamps) stamp.round = static_cast<std::uint32_t>(round - round_ends_ns_.begin());
    trace.stamps.insert(trace.stamps.end(), stamps.begin(), stamps.end());
    account_.note(core::reason::record_corrupt, raw.size() - stamps.size(), {.detail = "a core's stage block"});
    if (count >= layout::max_stamps) account_.note(core::reason::stages_missing);
    return true;
}

bool CorePoller::read_thread_stages(CoreTrace& trace) {
    using wire::ThreadStages;
    const wire::DeviceAddress round = thread_stages_ + thread_rounds_ * sizeof(ThreadStages);
    decltype(ThreadStages::times) times{};
    if (!copy(std::span{&times, 1}, round)) return false;

    std::vector<StageStamp> stamps;
    const auto add = [&](std::uint32_t thread, std::uint32_t stage, std::uint64_t time, std::uint32_t device_task) {
        const std::int64_t end_ns = clock_.ns(static_cast<std::int64_t>(time)).value_or(0);
        if (end_ns == 0) return;
        const LaneKind kind = thread == 0 ? LaneKind::control : LaneKind::scheduler;
        stamps.push_back({end_ns, static_cast<std::uint32_t>(thread_rounds_), kind, thread, stage, device_task});
    };
    wire::DeviceAddress list = round + offsetof(ThreadStages, lists);
    for (std::uint32_t thread = 0; thread < ThreadStages::threads; ++thread) {
        for (std::uint32_t stage = 0; stage < times[thread].size(); ++stage) {
            if (stage < wire::thread_stage::build || stage > wire::thread_stage::respond) {
                add(thread, stage, times[thread][stage], NPUPIPE_NONE);
                continue;
            }
            ThreadStages::List each{};
            if (!copy(std::span{&each.count, 1}, list)) return false;
            const std::span used = std::span{each.times}.first(std::min<std::uint64_t>(each.count, each.times.size()));
            if (!copy(used, list + sizeof each.count)) return false;
            for (std::uint32_t i = 0; i < used.size(); ++i) {
                add(thread, stage, used[i], stage == wire::thread_stage::send_first ? NPUPIPE_NONE : i);
            }
            list += sizeof each;
        }
    }
    trace.stamps.insert(trace.stamps.end(), stamps.begin(), stamps.end());
    return true;
}

/// Past the rounds that have stamps, a core was in use if its count of rounds has moved lately.
void CorePoller::list_cores(CoreTrace& trace) {
    Lane& first = lanes_.front();
    if (first.listed_rounds == first.earlier_rounds) return;
    const auto unstamped = [](std::int64_t rounds) {
        return std::max<std::int64_t>(rounds - std::int64_t{layout::max_rounds}, 0);
    };
    const std::int64_t newly_unstamped = unstamped(first.earlier_rounds) - unstamped(first.listed_rounds);
    if (newly_unstamped > 0) account_.note(core::reason::stages_missing, newly_unstamped);
    trace.idle_cores.clear();
    for (Lane& lane : lanes_) {
        const bool was_in_use = std::exchange(lane.listed_rounds, lane.earlier_rounds) != lane.earlier_rounds;
        if (was_in_use && &lane != &lanes_.back()) trace.idle_cores.push_back(core_of(lane));
    }
}

void CorePoller::catch_up(CoreTrace& trace) {
    // Three polls in a row take all that the first of them saw: entries after two, and the threads' stages after three.
    for (int pass = 0, in_a_row = 0; pass < dump_passes && in_a_row < 3; ++pass) {
        poll(trace);
        in_a_row = is_behind_ ? 0 : in_a_row + 1;
    }
}

/// Entries that are given up on are stepped over, so that a later poll cannot take what was counted as lost.
void CorePoller::dump(CoreTrace& trace) {
    for (Lane& lane : lanes_) lane.is_unread = true;
    catch_up(trace);
    const std::size_t rounds = stamped(lanes_.front().earlier_rounds);
    if (thread_stages_ != 0) {
        // The polls leave these for as long as any entry is torn.
        for (int failures = 0; thread_rounds_ < rounds && failures < dump_passes;) {
            if (read_thread_stages(trace)) {
                ++thread_rounds_;
            } else {
                ++failures;
            }
        }
        account_.note(core::reason::stages_missing, rounds - std::min(thread_rounds_, rounds));
    }
    for (Lane& lane : lanes_) {
        const auto taken =
            std::count_if(lane.pending.begin(), lane.pending.end(), [](auto& each) { return each.is_taken; });
        account_.note(core::reason::entry_torn, lane.entry_count() - lane.done - taken);
        lane.done = lane.entry_count();
        lane.pending.clear();
        if (lane.is_unread) account_.note(core::reason::core_buffer_unread);
        account_.note(core::reason::stages_missing,
                      stamped(lane.earlier_rounds) - std::min(lane.stage_blocks, stamped(lane.earlier_rounds)));
    }
}

void CorePoller::reset() {
    for (Lane& lane : lanes_) {
        if (lane.done == 0) continue;
        const std::int64_t none = 0;
        const auto clear = [&](std::size_t begin, std::size_t end) {
            return memory_.set_zero(lane.address + begin, end - begin) == 0;
        };
        // Stale entries must go first: they would pass for whole ones.
        const bool is_empty =
            clear(layout::entry(0), layout::entry(lane.done)) &&
            (!arch_.has_sync_times || clear(layout::sync_times(0), layout::size)) &&
            memory_.copy_to_device(lane.address + offsetof(wire::CoreHeader, task_count), wire::bytes_of(none)) == 0;
        if (is_empty) {
            lane.done = 0;
            lane.header.task_count = 0;
        } else {
            account_.note(core::reason::copy_failed);
        }
    }
}

}  // namespace npupipe::actors
