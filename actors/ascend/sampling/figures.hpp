// The small arithmetic and text handling that the parsers of sampled series share.
#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include "record/sample.hpp"

namespace npupipe::actors {

inline double per_second(double amount, std::int64_t ns) { return amount / static_cast<double>(ns) * 1e9; }
inline double mb_per_second(double bytes, std::int64_t ns) { return per_second(bytes / bytes_per_mb, ns); }

/// The vendor rounds some samples before it stores them.
inline double to_thousandths(double value) { return std::nearbyint(value * 1000) / 1000; }

inline void split_at_blanks(std::string_view line, std::vector<std::string_view>& fields) {
    constexpr std::string_view blanks = " \t\r";
    fields.clear();
    for (std::size_t start = line.find_first_not_of(blanks); start != std::string_view::npos;) {
        const std::size_t end = line.find_first_of(blanks, start);
        fields.push_back(line.substr(start, end - start));
        start = line.find_first_not_of(blanks, end);
    }
}

}  // namespace npupipe::actors
