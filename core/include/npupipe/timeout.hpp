// How long a call may wait.
#pragma once

#include <chrono>

namespace npupipe {

/// Any std::chrono duration converts to it without overflow, so any `max()` means no limit.
using Timeout = std::chrono::duration<double>;

}  // namespace npupipe
