// How busy an operator keeps each pipe of the cores, from raw counters, and what that says limits it.
#pragma once

#include <npupipe/plugin.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "record/pipe_use.hpp"

namespace npupipe::actors {

enum class Verdict : std::uint8_t { cube, vector, memory, scalar, latency };

/// Such as "memory-bound".
std::string_view name_of(Verdict verdict);

/// The counters of some runs, added up. They are doubles, since corrupt counters can be anything.
struct CounterSums {
    struct Side {
        double cycles = 0;
        std::array<double, NPUPIPE_MAX_COUNTERS> values{};
    };

    std::int64_t runs = 0;
    Side cube;
    Side vector;
    double block_cycles = 0;
    double slowest_block_cycles = 0;  ///< what they would be if each block were as slow as its run's slowest

    void add(const npupipe_pmu& pmu);
    void merge(const CounterSums& other);

    /// By how many percent the slowest block exceeds the average one.
    std::optional<double> imbalance() const;
};

struct Pipe {
    std::string_view header;  ///< the vendor's
    Verdict bounds;
};

/// One for each of `core_pipes`.
inline constexpr std::array<Pipe, core_pipes.size()> pipes{{
    {"aic_mac_ratio", Verdict::cube},
    {"aic_vec_ratio", Verdict::vector},
    {"aic_scalar_ratio", Verdict::scalar},
    {"aic_mte1_ratio", Verdict::memory},
    {"aic_mte2_ratio", Verdict::memory},
    {"aic_mte3_ratio", Verdict::memory},
    {"aic_fixpipe_ratio", Verdict::memory},
    {"aiv_vec_ratio", Verdict::vector},
    {"aiv_scalar_ratio", Verdict::scalar},
    {"aiv_mte2_ratio", Verdict::memory},
    {"aiv_mte3_ratio", Verdict::memory},
}};

/// For each of `pipes`, the share of its cores' cycles in which it was busy.
using PipeRatios = std::array<std::optional<double>, pipes.size()>;

/// Knows which counters of a capture belong to which pipe.
class PipeCounters {
public:
    explicit PipeCounters(const PipeCounterSets& counters);

    /// Whether the capture counted enough of them for verdicts.
    bool is_complete() const { return is_complete_; }
    PipeRatios ratios(const CounterSums& sums) const;

private:
    PipeCounterSets counters_;
    bool is_complete_;
};

/// docs/answers.md states the rule. Nothing without ratios.
std::optional<Verdict> judge(const PipeRatios& ratios, std::int64_t median_ns);

}  // namespace npupipe::actors
