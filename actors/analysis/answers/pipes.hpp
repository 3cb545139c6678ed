// How busy an operator keeps each pipe of the cores, from raw counters, and what that says limits it.
#pragma once

#include <npupipe/plugin.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "record/profile.hpp"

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

    std::int64_t runs = 0;  ///< whose cycles are known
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

/// Knows where a profile has the busy share of each pipe: in a task's raw counters or, if it was exported, in its
/// metrics.
class PipeCounters {
public:
    PipeCounters(const npupipe_capture& capture, const Profile& profile);

    /// Whether the profile counted enough of them for verdicts.
    bool is_complete() const { return is_complete_; }
    /// Passes over a task whose counters cannot be true.
    void add(const npupipe_task& task, CounterSums& sums) const;
    PipeRatios ratios(const CounterSums& sums) const;

private:
    void add_metrics(const npupipe_task& task, bool of_vector_cores, CounterSums& sums) const;

    const Profile& profile_;
    PipeCounterSets counters_;
    // The places among a task's metrics.
    std::array<std::optional<std::size_t>, pipes.size()> ratio_columns_;
    std::array<std::optional<std::size_t>, 2> cycle_columns_;  ///< of the cube cores, and of the vector cores
    bool is_complete_;
};

/// docs/answers.md states the rule. Nothing without ratios.
std::optional<Verdict> judge(const PipeRatios& ratios, std::int64_t median_ns);
/// A sentence with the figure and the rule that gave that verdict.
std::string explain_verdict(const PipeRatios& ratios, std::int64_t median_ns);

}  // namespace npupipe::actors
