// Cuts a channel's bytes into records, finds its way through damage, and puts stragglers back in order of time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "capture/byte_source.hpp"
#include "capture/ticks.hpp"
#include "engine/actor.hpp"
#include "ledger/account.hpp"
#include "wire/bytes.hpp"

namespace npupipe::actors {

struct RecordFormat {
    std::size_t size;
    std::size_t time_offset;   ///< if the field there is all ones, as an event's end is, the time is in the one before
    std::uint32_t magic_mask;  ///< of the first four bytes
    std::uint32_t magic;
    std::size_t reorder_window = 512;  ///< a record may come this many records late
    bool has_sequence = false;         ///< its first two bytes hold a rolling counter of 4 bits
    unsigned sequence_shift = 6;
    /// Optional: whether it makes sense for this record to come twice.
    bool (*may_repeat)(const std::byte* record) = nullptr;
    /// Optional: for a record whose time is not a field at `time_offset`.
    Ticks (*time_of)(const std::byte* record) = nullptr;
    /// Optional: whether a record is for another source. It is skipped, and need not have a time.
    bool (*is_foreign)(const std::byte* record) = nullptr;
    /// Optional: the reorder window that a record calls for. From that record on, the window is at least so wide.
    std::size_t (*window_after)(const std::byte* record) = nullptr;
    /// Records from before this time may come in any order, within RecordStream::max_unordered_bytes.
    std::int64_t unordered_before_ns = INT64_MIN;
    /// How far back an equal record is looked for, among those of the same time.
    std::size_t repeat_reach = 8;
};

/// The first four bytes of a record whose 16-bit magic number is at an offset.
constexpr std::uint32_t at_offset(std::size_t offset, std::uint16_t value) {
    return std::uint32_t{value} << 8 * offset;
}

/// Records count as `in` when they are taken, or dropped as corrupt or repeated. The caller accounts for those it
/// takes.
class RecordStream {
public:
    /// About how many records `safe_until` lets through at a time.
    static constexpr std::size_t batch_records = 2048;
    static constexpr std::size_t max_unordered_bytes = 32 << 20;

    RecordStream(std::unique_ptr<ByteSource> source, const RecordFormat& format, const TickClock& clock,
                 std::uint32_t device, core::Account& account);

    /// Reads on if need be, and returns a time up to which the next records are all in hand. `horizon` is the time up
    /// to which a source that is dry has delivered everything.
    core::Watermark safe_until(core::Watermark horizon);

    /// Removes and returns the records up to a time. They stay valid until the next call of `safe_until`.
    std::span<std::byte> take(core::Watermark until);

    /// Removes and returns the time of the last record before a gap of unknown size, if that is before `time`.
    std::optional<Ticks> take_gap_before(Ticks time) {
        if (gaps_.empty() || gaps_.front() >= time) return std::nullopt;
        const Ticks gap = gaps_.front();
        gaps_.erase(gaps_.begin());
        return gap;
    }

    /// Whether the rolling counter has skipped in the order of arrival. If it has not, no record is missing.
    bool has_skipped() const { return has_skipped_; }

    std::size_t record_size() const { return format_.size; }
    std::string name() const { return source_->name(); }

    unsigned sequence_of(const std::byte* record) const {
        return wire::read<std::uint16_t>(record) >> format_.sequence_shift & 0xFU;
    }

    Ticks time_of(const std::byte* record) const {
        if (format_.time_of != nullptr) [[unlikely]]
            return format_.time_of(record);
        const auto time = wire::read<Ticks>(record + format_.time_offset);
        return time == Ticks{UINT64_MAX} ? wire::read<Ticks>(record + format_.time_offset - sizeof time) : time;
    }

private:
    std::size_t count() const { return (framed_ - taken_) / format_.size; }
    core::Watermark time_at(std::size_t index) const;
    std::size_t window() const;
    bool is_foreign(const std::byte* record) const {
        return format_.is_foreign != nullptr && format_.is_foreign(record);
    }
    bool is_valid(std::size_t offset) const;
    bool starts_run(std::size_t offset) const;
    bool is_cut_by_next(std::size_t offset) const;

    void refill();
    void frame(bool is_last);
    std::size_t accept_in_place(std::size_t last);
    void end_garbage();
    void accept(std::size_t offset);
    bool is_repeat(const std::byte* record) const;
    void restore_order();
    void sort_all();

    std::unique_ptr<ByteSource> source_;
    RecordFormat format_;
    const TickClock& clock_;  ///< a live capture's changes
    std::uint32_t device_;
    core::Account& account_;

    /// [taken_, framed_) holds whole records in order of time, and [framed_, filled_) bytes not yet looked at.
    std::vector<std::byte> buffer_;
    std::size_t taken_ = 0;
    std::size_t framed_ = 0;
    std::size_t filled_ = 0;
    ByteSource::Next next_ = ByteSource::Next::data;

    std::size_t garbage_bytes_ = 0;  ///< skipped since the last record
    std::string garbage_file_;
    bool after_gap_ = false;
    Ticks last_time_{};
    std::size_t first_late_ = SIZE_MAX;  ///< the offset of the first record that is out of order
    std::vector<std::byte> moved_;
    std::optional<unsigned> last_sequence_;
    bool has_skipped_ = false;
    std::vector<Ticks> gaps_;
};

}  // namespace npupipe::actors
