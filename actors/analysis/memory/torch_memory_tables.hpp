// torch_npu's two tables of memory. They join the records of its own allocators with those of the graph engine.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "host/analysis.hpp"
#include "support/long_queue.hpp"
#include "support/spool.hpp"

namespace npupipe::actors {

class TorchMemoryTables {
public:
    /// The graph engine's records come ahead of torch_npu's. So many wait.
    static constexpr std::size_t max_waiting = 1 << 16;

    explicit TorchMemoryTables(core::Names& names);

    void add(const TorchMemoryUse& use);
    void add(const TorchAllocation& life) { add_row(life, pta_); }
    void add_of_engine(const Allocation& change);
    /// `released` is null if it never was.
    void add_of_engine(const Allocation& taken, const Allocation* released);

    /// At the end it takes calls for as long as it `has_more`.
    void write(core::Batch& tables, bool is_last);
    bool has_more() const { return !engine_uses_.empty() || listed_lives_ < engine_lives_.size(); }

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
    LongQueue<TorchMemoryUse> engine_uses_;  ///< by time
    Spool<TorchAllocation> engine_lives_;    ///< they are listed last
    std::uint64_t listed_lives_ = 0;
    boost::unordered_flat_map<std::uint32_t, Latest> latest_;
    core::TableBuilder uses_;
    core::TableBuilder lives_;
};

}  // namespace npupipe::actors
