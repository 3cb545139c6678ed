// Reads what Kineto records of a GPU: kernels, copies, the calls that launched them, and the allocator's totals.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <string_view>

#include "staging/staging.hpp"
#include "traces/event.hpp"

namespace npupipe::imports {

class GpuEvents {
public:
    explicit GpuEvents(Staging& staging) : staging_{staging} {}

    /// Takes a complete event. Returns false if it is not about a GPU.
    bool add_range(const TraceEvent& event);
    /// Takes an instant. Returns false if it is not the allocator's.
    bool add_instant(const TraceEvent& event);
    /// `properties` is all that the file holds besides its events.
    void finish(std::string_view properties);

private:
    void add_kernel(const TraceEvent& event);
    void add_task(const TraceEvent& event, npupipe_task task);

    Staging& staging_;
    boost::unordered_flat_map<Name, Name> types_;  ///< by the name of the kernel
    Name runtime_ = staging_.names("runtime");
    Name kernel_ = staging_.names("KERNEL");
    Name copy_ = staging_.names("MEMCPY");
    Name fill_ = staging_.names("MEMSET");
};

}  // namespace npupipe::imports
