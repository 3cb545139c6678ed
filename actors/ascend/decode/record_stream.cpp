#include "decode/record_stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/sort/spinsort/spinsort.hpp>
#include <cstring>
#include <numeric>
#include <utility>

namespace npupipe::actors {
namespace {

using Next = ByteSource::Next;

constexpr std::size_t read_bytes = 64 << 10;
/// So many records lost in a row may have hidden a whole turn of a rolling counter, or a stream's whole life.
constexpr std::size_t long_garbage = 8;

}  // namespace

RecordStream::RecordStream(std::unique_ptr<ByteSource> source, const RecordFormat& format, const TickClock& clock,
                           std::uint32_t device, core::Account& account)
    : source_{std::move(source)}, format_{format}, clock_{clock}, device_{device}, account_{account} {}

core::Watermark RecordStream::time_at(std::size_t index) const {
    return clock_.unix_ns(time_of(&buffer_[taken_ + index * format_.size]));
}

/// How many later records must have been read before the first one is let through.
std::size_t RecordStream::window() const {
    const bool is_unordered = count() > 0 && time_at(0) < format_.unordered_before_ns;
    return is_unordered ? max_unordered_bytes / format_.size : format_.reorder_window;
}

core::Watermark RecordStream::safe_until(core::Watermark horizon) {
    if (next_ == Next::dry) next_ = Next::data;
    while (count() <= window() && next_ != Next::dry && next_ != Next::end) refill();

    if (next_ != Next::dry && next_ != Next::end) {
        return std::min(horizon, time_at(std::min(count() - window(), batch_records) - 1));
    }
    const core::Watermark limit = next_ == Next::end ? core::end_of_time : horizon;
    return count() > batch_records ? std::min(limit, time_at(batch_records - 1)) : limit;
}

std::span<std::byte> RecordStream::take(core::Watermark until) {
    std::size_t low = 0;
    for (std::size_t high = count(); low < high;) {
        const std::size_t middle = std::midpoint(low, high);
        if (time_at(middle) <= until) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const std::span<std::byte> records{buffer_.data() + taken_, low * format_.size};
    taken_ += records.size();
    account_.in += low;
    return records;
}

void RecordStream::refill() {
    // Moving what is left only once as much has been taken keeps the copying in proportion to the input. For a large
    // window, a quarter as much will do, since its memory counts for more.
    constexpr std::size_t large_window = 1 << 20;
    const std::size_t left = filled_ - taken_;
    if (taken_ > 0 && taken_ >= (left > large_window ? left / 4 : left)) {
        std::memmove(buffer_.data(), buffer_.data() + taken_, filled_ - taken_);
        framed_ -= taken_;
        filled_ -= std::exchange(taken_, 0);
    }
    if (buffer_.size() < filled_ + read_bytes) buffer_.resize(filled_ + read_bytes);
    const ByteSource::Read read = source_->read({buffer_.data() + filled_, read_bytes});
    filled_ += read.bytes;
    next_ = read.next;
    frame(next_ != Next::data);
    if (first_late_ != SIZE_MAX) restore_order();
    if (next_ != Next::gap && next_ != Next::end) return;

    const std::size_t tail = filled_ - framed_;
    filled_ = framed_;
    if (garbage_bytes_ > 0) {
        garbage_bytes_ += tail;
        end_garbage();
    } else if (tail > 0) {
        account_.in += 1;
        account_.drop(core::reason::record_cut, 1,
                      {device_, 0, fmt::format("{} ends {} bytes into a record", name(), tail)});
    }
    if (next_ == Next::gap) {
        gaps_.push_back(last_time_);
        after_gap_ = true;
    }
}

inline bool RecordStream::is_valid(std::size_t offset) const {
    if (offset + format_.size > filled_) return false;
    const std::byte* record = &buffer_[offset];
    return (wire::read<std::uint32_t>(record) & format_.magic_mask) == format_.magic &&
           (clock_.is_plausible(time_of(record)) || is_foreign(record));
}

/// One valid record may be chance. It takes a second, or the end of the data, to trust a new alignment.
bool RecordStream::starts_run(std::size_t offset) const {
    return is_valid(offset) && (offset + format_.size == filled_ || is_valid(offset + format_.size));
}

/// Whether the records that follow begin inside this one, whose end is then not its own.
bool RecordStream::is_cut_by_next(std::size_t offset) const {
    if (offset + format_.size == filled_ || format_.magic_mask == 0) return false;
    for (std::size_t inside = 1; inside < format_.size; ++inside) {
        if (starts_run(offset + inside)) return true;
    }
    return false;
}

void RecordStream::frame(bool is_last) {
    const std::size_t size = format_.size;
    const std::size_t needed = is_last ? size : 3 * size;  // enough for is_cut_by_next
    const bool is_plain = format_.is_foreign == nullptr && format_.window_after == nullptr;
    std::size_t at = framed_;
    bool valid = is_valid(at);
    while (at + needed <= filled_) {
        if (valid && at == framed_ && garbage_bytes_ == 0 && is_plain) at = accept_in_place(filled_ - needed);
        const bool next_valid = is_valid(at + size);
        const bool is_aligned = garbage_bytes_ == 0 || garbage_bytes_ % size == 0;
        if (valid && (next_valid || (is_aligned ? !is_cut_by_next(at) : starts_run(at)))) {
            if (garbage_bytes_ > 0) end_garbage();
            accept(at);
            at += size;
            valid = next_valid;
        } else {
            if (garbage_bytes_++ == 0) garbage_file_ = name();
            valid = is_valid(++at);
        }
    }
    std::memmove(buffer_.data() + framed_, buffer_.data() + at, filled_ - at);
    filled_ -= at - framed_;
}

/// The usual case of `frame` and `accept`: the next record is valid too, and this one is the latest and in sequence.
/// Returns the offset of the first record that is not so, or is the last to start by `last`.
std::size_t RecordStream::accept_in_place(std::size_t last) {
    const RecordFormat format = format_;
    const bool counts = format.has_sequence && !has_skipped_;
    if (after_gap_ || (counts && !last_sequence_)) return framed_;
    const std::byte* const bytes = buffer_.data();
    std::size_t at = framed_;
    unsigned sequence = last_sequence_.value_or(0);
    Ticks before = last_time_;
    for (Ticks time = time_of(bytes + at); at + format.size <= last && time > before; at += format.size) {
        const std::byte* next = bytes + at + format.size;
        const Ticks next_time = time_of(next);
        if ((wire::read<std::uint32_t>(next) & format.magic_mask) != format.magic || !clock_.is_plausible(next_time))
            break;
        if (counts && sequence_of(bytes + at) != (sequence + 1) % 16) break;
        sequence = (sequence + 1) % 16;
        before = std::exchange(time, next_time);
    }
    if (counts) last_sequence_ = sequence;
    last_time_ = before;
    return framed_ = at;
}

void RecordStream::end_garbage() {
    const std::size_t bytes = std::exchange(garbage_bytes_, 0);
    const std::size_t records = (bytes + format_.size - 1) / format_.size;
    account_.in += records;
    if (after_gap_ && bytes < format_.size) {
        account_.drop(core::reason::record_cut, 1, {device_, 0, garbage_file_ + " starts inside a record"});
        return;
    }
    const std::int64_t time = last_time_ == Ticks{} ? 0 : clock_.unix_ns(last_time_);
    account_.drop(core::reason::record_corrupt, records, {device_, time, garbage_file_ + " holds garbage"});
    if (records >= long_garbage) gaps_.push_back(last_time_);
}

inline void RecordStream::accept(std::size_t offset) {
    const std::byte* record = &buffer_[offset];
    after_gap_ = false;
    if (is_foreign(record)) {
        account_.in += 1;
        account_.drop(core::reason::record_unused, 1);
        return;
    }
    if (format_.window_after != nullptr)
        format_.reorder_window = std::max(format_.reorder_window, format_.window_after(record));
    const Ticks time = time_of(record);
    if (time <= last_time_) {
        if (time == last_time_ && is_repeat(record)) {
            account_.in += 1;
            account_.drop(core::reason::record_repeated, 1, {device_, clock_.unix_ns(time), name()});
            return;
        }
        if (time < last_time_) first_late_ = std::min(first_late_, framed_);
    }
    last_time_ = time;
    if (format_.has_sequence && !has_skipped_) {
        const unsigned sequence = sequence_of(record);
        has_skipped_ = last_sequence_ && sequence != (*last_sequence_ + 1) % 16;
        last_sequence_ = sequence;
    }
    if (offset != framed_) std::memmove(&buffer_[framed_], record, format_.size);
    framed_ += format_.size;
}

bool RecordStream::is_repeat(const std::byte* record) const {
    if (format_.may_repeat != nullptr && format_.may_repeat(record)) return false;
    for (std::size_t back = 1; back <= std::min(count(), format_.repeat_reach); ++back) {
        if (std::memcmp(&buffer_[framed_ - back * format_.size], record, format_.size) == 0) return true;
    }
    return false;
}

void RecordStream::restore_order() {
    const std::size_t size = format_.size;
    std::byte* const first = buffer_.data() + taken_;
    // Most stragglers are a few places late. Once moving them has cost as much as a sort would, the rest are sorted.
    std::size_t moves = 0;
    std::size_t late = std::exchange(first_late_, SIZE_MAX);
    for (; late < framed_ && moves < 4 * count(); late += size) {
        std::byte* const record = &buffer_[late];
        const Ticks time = time_of(record);
        std::byte* place = record;
        for (; place != first && time_of(place - size) > time; place -= size) ++moves;
        if (place == record) continue;
        moved_.assign(record, record + size);
        std::memmove(place + size, place, record - place);
        std::copy(moved_.begin(), moved_.end(), place);
    }
    if (late < framed_) sort_all();
    last_time_ = time_of(&buffer_[framed_ - size]);
}

void RecordStream::sort_all() {
    std::vector<std::pair<Ticks, std::size_t>> order;
    order.reserve(count());
    for (std::size_t at = taken_; at < framed_; at += format_.size) order.emplace_back(time_of(&buffer_[at]), at);
    // Records arrive nearly in order, which this sort exploits. Equal times keep their order of arrival.
    boost::sort::spinsort(order.begin(), order.end(), [](const auto& a, const auto& b) { return a.first < b.first; });

    std::vector<std::byte> sorted(framed_ - taken_);
    for (std::size_t i = 0; i < order.size(); ++i) {
        std::memcpy(&sorted[i * format_.size], &buffer_[order[i].second], format_.size);
    }
    std::copy(sorted.begin(), sorted.end(), &buffer_[taken_]);
}

}  // namespace npupipe::actors
