// torch_npu's two tables of memory. They join the records of its own allocators with those of the graph engine.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "host/analysis.hpp"
#include "support/fifo.hpp"

namespace npupipe::actors {

class TorchMemoryTables {
public:
    /// The graph engine's records come ahead of torch_npu's, and its allocations are listed last. So many of each wait.
    static constexpr std::size_t max_waiting = 1 << 16;

    explicit TorchMemoryTables(core::Names& names);

    void add(const TorchMemoryUse& use);
    void add(const TorchAllocation& life) { add_row(life, pta_); }
    void add_of_engine(const Allocation& change);
    /// `released` is null if it never was.
    void add_of_engine(const Allocation& taken, const Allocation* released);

    void write(core::Batch& tables, bool is_last);

private:
    /// The latest records of a device.
    struct Latest {
        TorchMemoryUse torch{.stream = -1};
        TorchMemoryUse engine{.stream = -1};
    };

    void take_first_of_engine();
    void add_row(core::Name component, const TorchMemoryUse& use);
    void add_sum(const TorchMemoryUse& use, const TorchMemoryUse& other);
    void add_row(const TorchAllocation& life, core::Name component);

    core::Name pta_;
    core::Name workspace_;
    core::Name engine_;
    core::Name both_;
    Fifo<TorchMemoryUse> engine_uses_;  ///< by time
    Fifo<TorchAllocation> engine_lives_;
    boost::unordered_flat_map<std::uint32_t, Latest> latest_;
    core::TableBuilder uses_;
    core::TableBuilder lives_;
};

}  // namespace npupipe::actors
