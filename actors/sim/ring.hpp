// A stream's ring of submission entries (SQEs).
#pragma once

#include <cstdint>
#include <optional>

namespace npupipe::sim {

class SubmissionRing {
public:
    static constexpr std::uint32_t most_entries = 5;

    /// The consecutive entries of one task. They may straddle the end of the ring.
    struct Slot {
        std::uint32_t position;
        std::uint32_t entries;
        std::uint16_t flip;
        std::uint32_t serial;  ///< flip * depth + position
    };

    explicit SubmissionRing(std::uint32_t depth) : depth_{depth} {}

    std::uint32_t depth() const { return depth_; }
    std::uint32_t pending() const { return (tail_ + depth_ - head_) % depth_; }

    /// Nothing if the ring is full. Throws std::invalid_argument for more than `most_entries`.
    std::optional<Slot> allocate(std::uint32_t entries);

    /// The latest slot was pushed to the device. Returns whether it is time to wake the recycler.
    bool commit(const Slot& slot);

    /// The launch of the latest slot failed. The next one gets its position and serial.
    void roll_back(const Slot& slot);

    /// Frees `executed` and every slot before it.
    void recycle(const Slot& executed) { head_ = (executed.serial + executed.entries) % depth_; }

private:
    std::uint32_t depth_;
    std::uint32_t head_ = 0;
    std::uint32_t tail_ = 0;
    std::uint32_t allocations_ = 0;
    std::uint16_t flip_ = 0;
};

}  // namespace npupipe::sim
