// Reads what torch_npu's allocators did on the NPUs, in order of time, and tells which allocation each event is about.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "support/fifo.hpp"
#include "torch/torch_file.hpp"

namespace npupipe::actors {

/// An allocation takes the first release and the first reuse that follow it at its address.
class MemoryEvents {
public:
    /// Threads write their records a little out of order. One that is later than this many others keeps its place.
    static constexpr std::size_t sorted_events = 256;
    static constexpr std::size_t max_live = 1 << 20;
    static constexpr std::uint64_t no_allocation = UINT64_MAX;

    struct Event : TorchMemoryEvent {
        std::uint64_t allocation;  ///< its number, from 0
    };

    /// `account` gets the damage of the file.
    MemoryEvents(std::string path, const TickClock& clock, core::Account& account);

    bool empty() const { return ahead_.empty(); }
    /// These two need an event.
    std::int64_t next_ns() const { return ahead_.front().time_ns; }
    Event take();

    /// How many have been taken.
    std::uint64_t allocations() const { return allocations_; }

private:
    struct Live {
        std::uint64_t allocation;
        std::optional<wire::TorchMemory::Action> seen;  ///< the first of its two ends
    };

    void fill();
    std::uint64_t allocation_of(const TorchMemoryEvent& event);

    TorchFile file_;
    core::Account& account_;
    Fifo<TorchMemoryEvent> ahead_;
    std::uint64_t allocations_ = 0;
    boost::unordered_flat_map<std::pair<std::uint8_t, std::uint64_t>, Live> live_;  ///< by device and address
};

}  // namespace npupipe::actors
