// torch_npu's names for the groups of PMU events, as its profiler_info.json has them.
#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace npupipe {

/// Each with msprof's name.
inline constexpr std::array<std::pair<std::string_view, std::string_view>, 8> torch_metric_groups{{
    {"ACL_AICORE_PIPE_UTILIZATION", "PipeUtilization"},
    {"ACL_AICORE_ARITHMETIC_UTILIZATION", "ArithmeticUtilization"},
    {"ACL_AICORE_MEMORY_BANDWIDTH", "Memory"},
    {"ACL_AICORE_L0B_AND_WIDTH", "MemoryL0"},
    {"ACL_AICORE_MEMORY_UB", "MemoryUB"},
    {"ACL_AICORE_RESOURCE_CONFLICT_RATIO", "ResourceConflictRatio"},
    {"ACL_AICORE_L2_CACHE", "L2Cache"},
    {"ACL_AICORE_MEMORY_ACCESS", "MemoryAccess"},
}};

}  // namespace npupipe
