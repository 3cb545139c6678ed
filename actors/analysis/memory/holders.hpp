// Says what held a device's memory at its peak.
#pragma once

#include <string>

#include "memory/memory_history.hpp"

namespace npupipe::actors {

struct MemoryHolder {
    std::string name;
    std::int64_t count = 0;  ///< of allocations; 0 if they are not listed
    std::int64_t bytes = 0;
};

/// Each list is by falling size. The first two add up to the peak, or are empty.
struct MemoryHolders {
    /// Further holders of a list are added up as one.
    static constexpr std::size_t max_listed = 100;
    static constexpr std::string_view earlier = "(before profiling, or not listed)";

    std::vector<MemoryHolder> operators;
    std::vector<MemoryHolder> modules;         ///< PyTorch's
    std::vector<MemoryHolder> vendor_modules;  ///< what they had reserved at their latest sample
};

/// Gives the path of the PyTorch module that was running at each of some times, which is empty if none was.
using ModulesAt = std::function<std::vector<std::string>(std::span<const std::int64_t> times_ns)>;

MemoryHolders holders_of(const MemoryHistory& history, const ComponentMemory& peak, const ModulesAt& modules_at);

}  // namespace npupipe::actors
