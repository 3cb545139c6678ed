// The one table that all benchmarks print: each figure beside its floor or peer from the same run.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <optional>
#include <string>

namespace npupipe::test {

struct Figure {
    double value = 0;
    std::string_view unit;

    std::string text() const {
        return fmt::format("{:.{}f} {}", value, value >= 100 ? 0 : value >= 10 ? 1 : value >= 1 ? 2 : 3, unit);
    }
};

/// For the ratio or, where there is none, for the figure.
struct Target {
    double bound;
    bool is_least;
};
constexpr Target at_most(double bound) { return {bound, false}; }
constexpr Target at_least(double bound) { return {bound, true}; }

struct Row {
    std::string work;
    Figure own;
    std::string beside;  ///< empty if there is no floor or peer
    double other = 0;    ///< in the same unit
    std::optional<Target> target;
    bool is_gain = false;  ///< the ratio is the other's figure over npupipe's
};

inline void print_header() {
    fmt::print("| Work | npupipe | Beside | Its figure | Ratio | Target |\n|---|--:|---|--:|--:|---|\n");
}

inline void print(const Row& row) {
    const bool has_peer = !row.beside.empty();
    const double ratio = row.is_gain ? row.other / row.own.value : row.own.value / row.other;
    std::string verdict;
    if (const std::optional<Target> target = row.target) {
        const double judged = has_peer ? ratio : row.own.value;
        const bool is_met = target->is_least ? judged >= target->bound : judged <= target->bound;
        verdict = fmt::format("{} {}: {}", target->is_least ? "≥" : "≤", target->bound, is_met ? "met" : "**missed**");
    }
    fmt::print("| {} | {} | {} | {} | {} | {} |\n", row.work, row.own.text(), row.beside,
               has_peer ? Figure{row.other, row.own.unit}.text() : "",
               has_peer ? Figure{ratio, row.is_gain ? "× less" : "×"}.text() : "", verdict);
    std::fflush(stdout);
}

/// The peak memory of a load ten times as large: at most `most_mib`, and within a tenth of the load's own.
inline void print_peaks(const std::string& work, double small_mib, double large_mib, double most_mib) {
    const bool is_within = std::max(small_mib, large_mib) <= most_mib;
    print({fmt::format("{}: peak memory at × 10 (≤ {} MiB: {})", work, most_mib, is_within ? "met" : "**missed**"),
           {large_mib, "MiB"},
           "At × 1",
           small_mib,
           at_most(1.1)});
}

template <class Work>
double seconds_of(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The least of what several runs return.
template <class Run>
double best_of(int times, const Run& run) {
    double best = run();
    while (--times > 0) best = std::min(best, run());
    return best;
}

}  // namespace npupipe::test
