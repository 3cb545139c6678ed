#include "decode/l2_log.hpp"

#include <algorithm>
#include <utility>

#include "wire/bytes.hpp"
#include "wire/device_table_records.hpp"

namespace npupipe::actors {
namespace {

using Next = ByteSource::Next;

std::uint64_t packed(wire::TaskKey key) { return std::uint64_t{key.id} << 16U | key.stream; }

wire::TaskKey key_of(const L2Counters& counters) { return {counters.task.id, counters.task.stream}; }

/// Returns whether there was one to take.
template <class Counts>
bool take_one(Counts& counts, wire::TaskKey key) {
    const auto found = counts.find(packed(key));
    if (found == counts.end()) return false;
    if (--found->second == 0) counts.erase(found);
    return true;
}

}  // namespace

void L2Log::on_task_end(wire::TaskKey key, std::int64_t end_ns, core::Batch& batch) {
    now_ns_ = end_ns;
    if (take_one(early_keys_, key)) return;
    read_ahead();
    if (!ahead_keys_.contains(packed(key))) return;
    if (early_keys_.size() > reach) early_keys_.clear();
    while (key_of(ahead_.front()) != key) ++early_keys_[packed(key_of(batch.append(take_first())))];
    batch.append(take_first()).task.is_timed = true;
}

bool L2Log::has_rest() {
    read_ahead();
    return !ahead_.empty();
}

void L2Log::take_rest(core::Batch& batch) {
    while (!ahead_.empty()) batch.append(take_first());
}

L2Counters L2Log::take_first() {
    L2Counters counters = ahead_.pop_front();
    take_one(ahead_keys_, key_of(counters));
    counters.at.time_ns = now_ns_;
    account_.in += 1;
    return counters;
}

void L2Log::read_ahead() {
    const std::size_t size = is_soc_pmu_ ? sizeof(wire::SocPmu950) : sizeof(wire::L2Cache);
    for (Next next = Next::data; ahead_.size() < reach && !has_ended_ && next != Next::dry;) {
        const std::size_t kept = uncut_.size();
        uncut_.resize(256 * size);
        const ByteSource::Read read = source_->read(std::span{uncut_}.subspan(kept));
        uncut_.resize(kept + read.bytes);
        next = read.next;
        has_ended_ = next == Next::end;

        std::size_t at = 0;
        for (; at + size <= uncut_.size(); at += size) decode(&uncut_[at]);
        uncut_.erase(uncut_.begin(), uncut_.begin() + static_cast<std::ptrdiff_t>(at));
        if (uncut_.empty() || (next != Next::gap && next != Next::end)) continue;
        account_.note(core::reason::record_cut, 1, {device_, 0, source_->name() + " ends inside a record"});
        uncut_.clear();
    }
}

void L2Log::decode(const std::byte* record) {
    // These records have no magic number, but a real one counts at least some requests.
    const std::size_t size = std::min(sizeof(wire::SocPmu950), sizeof(wire::L2Cache));
    if (std::all_of(record, record + size, [](std::byte byte) { return byte == std::byte{0}; })) {
        return account_.note(core::reason::record_corrupt, 1, {device_, 0, source_->name() + " holds zeros"});
    }
    if (!is_soc_pmu_) {
        const auto raw = wire::read<wire::L2Cache>(record);
        ahead_.push_back({{0, device_}, {raw.task_id, raw.stream, false}, raw.counters});
    } else if (const auto raw = wire::read<wire::SocPmu950>(record); raw.unit == wire::SocPmu950::l2_cache) {
        ahead_.push_back({{0, device_}, {raw.task_id, wire::unknown_stream, false}, raw.counters});
    } else {
        if (std::exchange(has_other_units_, true)) return;
        return account_.note(core::reason::file_not_read, 1, {device_, 0, source_->name() + ", but for its L2 cache"});
    }
    ++ahead_keys_[packed(key_of(ahead_.back()))];
}

}  // namespace npupipe::actors
