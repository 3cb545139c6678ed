// Turns a caller's timeout into one that can be added to the time.
#pragma once

#include <npupipe/timeout.hpp>

#include <algorithm>

namespace npupipe::api {

inline std::chrono::nanoseconds capped(Timeout timeout) {
    return std::chrono::ceil<std::chrono::nanoseconds>(std::clamp<Timeout>(timeout, {}, std::chrono::years{100}));
}

}  // namespace npupipe::api
