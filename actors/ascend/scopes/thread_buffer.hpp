// The ring between one instrumented thread and the source. Neither side ever waits for the other.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

#include "ledger/account.hpp"
#include "scopes/entries.hpp"

namespace npupipe::actors {

class ThreadBuffer {
public:
    static constexpr std::size_t max_entry_bytes = 16 << 10;

    /// Rounds the size up to a power of two. The memory is not touched until it is used.
    ThreadBuffer(std::size_t bytes, std::uint32_t thread_id, std::int64_t recording_since)
        : thread{thread_id},
          since{recording_since},
          capacity_{std::bit_ceil(bytes)},
          ring_{new std::byte[capacity_ + max_entry_bytes]} {}

    const std::uint32_t thread;
    const std::int64_t since;  ///< when the recording began

    // ---- The thread's side ----

    core::Tally scopes_opened;
    core::Tally scopes_dropped;
    core::Tally reports_dropped;
    core::Tally reports_refused;
    std::atomic<bool> is_retired{false};  ///< the thread writes no more

    /// Returns false, having written nothing, if there is no room.
    bool push(const void* entry, std::size_t bytes) {
        const std::uint64_t written = written_.load(std::memory_order_relaxed);
        if (written + bytes - known_read_ > capacity_) {
            known_read_ = read_.load(std::memory_order_acquire);
            if (written + bytes - known_read_ > capacity_) return false;
        }
        std::memcpy(at(written), entry, bytes);
        written_.store(written + bytes, std::memory_order_release);
        return true;
    }

    // ---- The source's side ----

    /// The position after the last entry so far.
    std::uint64_t end() const { return written_.load(std::memory_order_acquire); }

    /// Calls `use(head, bytes)` for at most `most` entries before `until`, and frees them. Returns how many.
    template <class Use>
    std::size_t take(std::uint64_t until, std::size_t most, const Use& use) {
        std::uint64_t position = read_.load(std::memory_order_relaxed);
        std::size_t count = 0;
        for (; position < until && count < most; ++count) {
            EntryHead head{};
            std::memcpy(&head, at(position), sizeof head);
            use(head, at(position));
            position += head.bytes;
        }
        if (count > 0) read_.store(position, std::memory_order_release);
        return count;
    }

private:
    /// Two cache lines on x86-64, which fetches them in pairs, and one on Kunpeng's last level.
    static constexpr std::size_t apart = 128;

    /// An entry never wraps: one that starts near the end runs on into the spare bytes behind the ring.
    std::byte* at(std::uint64_t position) const { return ring_.get() + (position & (capacity_ - 1)); }

    const std::size_t capacity_;
    const std::unique_ptr<std::byte[]> ring_;  // NOLINT(modernize-avoid-c-arrays): a vector would touch every page
    alignas(apart) std::atomic<std::uint64_t> written_{0};
    std::uint64_t known_read_ = 0;  ///< the thread's copy of read_, so that it seldom looks at the source's line
    alignas(apart) std::atomic<std::uint64_t> read_{0};
};

}  // namespace npupipe::actors
