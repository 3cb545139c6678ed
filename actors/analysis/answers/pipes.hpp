// How busy an operator keeps each pipe of the cores, from raw counters, and what that says limits it.
#pragma once

#include <npupipe/plugin.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "wire/chips.hpp"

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
    std::string_view name;    ///< in the PMU groups
    bool on_vector_cores;
    Verdict bounds;
};

inline constexpr std::array<Pipe, 11> pipes{{
    {"aic_mac_ratio", "mac", false, Verdict::cube},
    {"aic_vec_ratio", "vec", false, Verdict::vector},
    {"aic_scalar_ratio", "scalar", false, Verdict::scalar},
    {"aic_mte1_ratio", "mte1", false, Verdict::memory},
    {"aic_mte2_ratio", "mte2", false, Verdict::memory},
    {"aic_mte3_ratio", "mte3", false, Verdict::memory},
    {"aic_fixpipe_ratio", "fixpipe", false, Verdict::memory},
    {"aiv_vec_ratio", "vec", true, Verdict::vector},
    {"aiv_scalar_ratio", "scalar", true, Verdict::scalar},
    {"aiv_mte2_ratio", "mte2", true, Verdict::memory},
    {"aiv_mte3_ratio", "mte3", true, Verdict::memory},
}};

/// For each of `pipes`, the share of its cores' cycles in which it was busy.
using PipeRatios = std::array<std::optional<double>, pipes.size()>;

/// Knows which counters of a capture belong to which pipe.
class PipeCounters {
public:
    PipeCounters(wire::Family family, const npupipe_capture& capture);

    /// Whether the capture counted enough of them for verdicts.
    bool is_complete() const { return is_complete_; }
    PipeRatios ratios(const CounterSums& sums) const;

private:
    std::array<std::vector<std::size_t>, pipes.size()> counters_;
    bool is_complete_;
};

/// docs/answers.md states the rule. Nothing without ratios.
std::optional<Verdict> judge(const PipeRatios& ratios, std::int64_t median_ns);

}  // namespace npupipe::actors
