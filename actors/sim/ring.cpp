#include "sim/ring.hpp"

#include <stdexcept>

namespace npupipe::sim {

std::optional<SubmissionRing::Slot> SubmissionRing::allocate(std::uint32_t entries) {
    if (entries > most_entries) throw std::invalid_argument("a task has too many submission entries");
    if (pending() + entries >= depth_) return std::nullopt;
    const Slot slot{tail_, entries, flip_, flip_ * depth_ + tail_};
    tail_ = (tail_ + entries) % depth_;
    ++allocations_;
    return slot;
}

bool SubmissionRing::commit(const Slot& slot) {
    constexpr std::uint32_t recycle_period = 64;
    if (slot.position + slot.entries >= depth_) ++flip_;
    return allocations_ % recycle_period == 0;
}

void SubmissionRing::roll_back(const Slot& slot) {
    tail_ = slot.position;
    --allocations_;
}

}  // namespace npupipe::sim
