// The one queue between all of the application's threads and the collector's. Nobody ever waits for anybody.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace npupipe::collector {

/// A ring of entries of any size, in the order in which they were begun. It is all zeros when new, so that a static one
/// needs no constructor and takes memory only as it is used.
template <std::size_t Capacity>
class Queue {
public:
    static constexpr std::size_t max_entry_bytes = 64 << 10;

    /// Any thread. `tag` is not 0. Returns false, having written nothing, if there is no room.
    bool push(std::uint32_t tag, const void* bytes, std::size_t size) noexcept {
        if (size > max_entry_bytes) return false;
        std::uint64_t position = begun_.load(std::memory_order_relaxed);
        do {
            if (position + footprint(size) > freed_.load(std::memory_order_acquire) + Capacity) return false;
        } while (!begun_.compare_exchange_weak(position, position + footprint(size), std::memory_order_relaxed));
        std::memcpy(at(position) + 1, bytes, size);
        __atomic_store_n(at(position), std::uint64_t{tag} << 32U | size, __ATOMIC_RELEASE);
        return true;
    }

    /// The collector's thread. Calls `use(tag, bytes)` for each entry so far, up to one that is still being written.
    /// Returns whether there was no such one. Their room stays taken until `free`.
    template <class Use>
    bool read(const Use& use) {
        for (const std::uint64_t end = begun_.load(std::memory_order_relaxed); read_ < end;) {
            const std::uint64_t head = __atomic_load_n(at(read_), __ATOMIC_ACQUIRE);
            if (head == 0) return false;
            const std::size_t size = head & UINT32_MAX;
            use(static_cast<std::uint32_t>(head >> 32U),
                std::string_view{reinterpret_cast<char*>(at(read_) + 1), size});
            std::memset(at(read_), 0, footprint(size));  // any word of it may be a head in the next lap
            read_ += footprint(size);
        }
        return true;
    }
    void free() { freed_.store(read_, std::memory_order_release); }

    /// In a forked child, where no thread is left to finish an entry.
    void forget_unfinished() {
        const std::uint64_t end = begun_.load();
        std::uint64_t position = read_;
        while (position < end && *at(position) != 0) position += footprint(*at(position) & UINT32_MAX);
        begun_.store(position);
        if (position == end) return;
        for (; position < end; position += word) *at(position) = 0;
        std::memset(&words_[Capacity / word], 0, footprint(max_entry_bytes));
    }

private:
    static constexpr std::size_t word = sizeof(std::uint64_t);
    static constexpr std::size_t footprint(std::size_t size) { return word + (size + word - 1) / word * word; }

    /// An entry never wraps: one that starts near the end runs on into the spare words behind the ring.
    std::uint64_t* at(std::uint64_t position) { return &words_[position % Capacity / word]; }

    alignas(128) std::atomic<std::uint64_t> begun_ = 0;
    alignas(128) std::atomic<std::uint64_t> freed_ = 0;
    alignas(128) std::uint64_t read_{};
    alignas(128) std::array<std::uint64_t, (Capacity + max_entry_bytes) / word + 1> words_{};
};

}  // namespace npupipe::collector
