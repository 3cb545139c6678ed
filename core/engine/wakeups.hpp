// The rule that lets one thread at a time run an actor, and loses no wake-up.
#pragma once

#include <atomic>
#include <cstdint>

namespace npupipe::core {

/// Counts the wake-ups that an actor has not yet acted on. A turn is scheduled or running exactly while that is not 0.
///
/// Whoever changes something that the actor waits for does so first, and calls `add` afterwards. A turn reads the count
/// first, and looks for work afterwards. So a change is either seen by this turn, or its wake-up is left over when the
/// turn subtracts what it read, and another turn follows.
class Wakeups {
public:
    /// Returns whether the caller must schedule a turn.
    bool add() { return count_.fetch_add(1) == 0; }

    /// A hint that `add` can be put off. It must still be called.
    bool seems_awake() const { return count_.load(std::memory_order_relaxed) != 0; }

    std::uint64_t begin_turn() const { return count_.load(); }

    /// For a turn that found nothing more to do. Returns whether it must schedule another all the same.
    /// An actor that has ended never calls this, and so is never scheduled again.
    bool end_turn(std::uint64_t seen) { return count_.fetch_sub(seen) != seen; }

private:
    std::atomic<std::uint64_t> count_{0};
};

}  // namespace npupipe::core
