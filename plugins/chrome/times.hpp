// Writes the times that begin an event's line, and moves them to another origin.
#pragma once

#include <cstddef>
#include <cstdint>
#include <istream>

#include "output/file.hpp"

namespace npupipe::chrome {

/// Room for either function's output.
inline constexpr std::size_t max_times = 96;

/// Writes `{"ts":1.500`. Times are in ns from the origin.
char* write_time(char* out, std::int64_t time_ns);

/// Writes `{"ts":1.500,"dur":0.250`, such that the sum of the two as doubles is the double of the end.
///
/// With three decimals it may not be: 0.1 + 0.2 > 0.3, so a slice would overlap the one that follows at once, or stick
/// out of its parent. The duration then gets more digits. It still rounds to the same ns.
char* write_times(char* out, std::int64_t start_ns, std::int64_t end_ns);

/// Copies lines. Those that begin with times get times that are `shift_ns` later.
void copy_shifted(std::istream& from, output::File& to, std::int64_t shift_ns);

}  // namespace npupipe::chrome
