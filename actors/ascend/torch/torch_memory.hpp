// Makes the records of torch_npu's two tables of memory: each change of the totals, and the life of each allocation.
#pragma once

#include <deque>

#include "torch/memory_events.hpp"
#include "torch/torch_output.hpp"

namespace npupipe::actors {

/// Allocations go out in the order in which they were made, each once so many later ones have been. If that happens
/// before the end of the file, the file is read a second time, to find the ends of those that live longer.
class TorchMemory {
public:
    static constexpr std::size_t held_allocations = 1 << 14;
    static constexpr std::size_t max_late_ends = 1 << 21;

    /// If the event was an allocation, the caller names its operator.
    struct Taken {
        TorchAllocation* allocation = nullptr;
        std::uint32_t thread = 0;
    };

    /// `only_device` replaces each record's device, which counts only the devices that the process could see.
    TorchMemory(std::string path, const TickClock& clock, std::optional<std::uint32_t> only_device,
                TorchOutput& output);

    /// INT64_MAX if there is no more event.
    std::int64_t next_ns() const { return events_.empty() ? INT64_MAX : events_.next_ns(); }
    /// Takes the next event.
    Taken take();
    /// For the end: writes a batch of the allocations that are left. Returns whether there are more.
    bool drain();

private:
    struct End {
        std::uint64_t allocation;
        std::int64_t time_ns;
        AllocatorTotals totals;
        bool is_release;
    };

    static End end_of(const MemoryEvents::Event& event);
    static void apply(const End& end, TorchAllocation& allocation);
    void find_late_ends();
    void write_first();

    std::string path_;
    TickClock clock_;
    std::optional<std::uint32_t> only_device_;
    TorchOutput& output_;
    MemoryEvents events_;
    Fifo<TorchAllocation> held_;
    std::uint64_t written_ = 0;
    bool has_late_ends_ = false;
    std::deque<End> late_ends_;  ///< by allocation
};

}  // namespace npupipe::actors
