// The scope profiler's clock, and the offsets that turn its readings into Unix time as device tasks have it.
#pragma once

#include <cstdint>
#include <ctime>
#include <string_view>

namespace npupipe::actors {

/// Nanoseconds on the clock that a capture's host times are anchored to. It neither steps nor is slewed.
inline std::int64_t scope_clock() {
    timespec time{};
    ::clock_gettime(CLOCK_MONOTONIC_RAW, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

/// By the wall clock as it is now, so that a later step of it moves no span.
std::int64_t wall_clock_offset();

/// By the wall clock as a capture noted it. Throws, naming the file, if that capture is not from this boot of this
/// host.
std::int64_t capture_offset(std::string_view path);

}  // namespace npupipe::actors
