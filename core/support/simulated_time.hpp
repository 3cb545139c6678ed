// When every simulated run begins, so that host scopes can be put on the simulator's timeline.
#pragma once

#include <cstdint>

namespace npupipe {

/// 2026-01-01 00:00:00.005 UTC, in ns since the Unix epoch.
inline constexpr std::int64_t simulated_start_ns = 1'767'225'600'005'000'000;

}  // namespace npupipe
