#include "answers/pipes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace npupipe::actors {
namespace {

/// From where the vendor's advisers call a kernel bound by one pipe.
constexpr double saturated = 0.8;
constexpr double dominant = 0.5;
/// Starting and ending an empty kernel takes about half of this.
constexpr std::int64_t short_kernel_ns = 5000;

template <class Counters>
void add_to(CounterSums::Side& sums, const Counters& more) {
    sums.cycles += static_cast<double>(more.cycles);
    for (std::size_t i = 0; i < sums.values.size(); ++i) sums.values[i] += static_cast<double>(more.values[i]);
}

/// A chip with one kind of core has no prefix in its headers.
std::optional<std::size_t> column_of(const npupipe_capture& capture, bool of_vector_cores, const std::string& name) {
    for (std::size_t i = 0; i < capture.metric_count; ++i) {
        const std::string_view header = core::view(capture.metrics[i].name);
        if (header == (of_vector_cores ? "aiv_" : "aic_") + name || (!of_vector_cores && header == name)) return i;
    }
    return std::nullopt;
}

/// Where a pipe's busy cycles are added up if they come from metrics. No two pipes of one kind of core share a place.
std::size_t counter_for(std::size_t pipe) { return pipe % NPUPIPE_MAX_COUNTERS; }

/// Keeps the busiest of what it is offered.
struct Busiest {
    double ratio = -1;
    Verdict verdict = Verdict::latency;
    std::string_view pipe;  ///< empty for the transfers of one kind of core together

    void offer(const Busiest& other) {
        if (other.ratio > ratio) *this = other;
    }
};

struct Judgement {
    enum class Rule : std::uint8_t { saturated, short_kernel, dominant, none_dominant };

    Rule rule;
    Busiest busiest;
};

std::optional<Judgement> judgement_of(const PipeRatios& ratios, std::int64_t median_ns) {
    Busiest working;  // a core that only waits keeps its scalar pipe busy
    Busiest any;
    std::array<double, 2> transfers{};  // to and from global memory, on each kind of core
    for (std::size_t i = 0; i < pipes.size(); ++i) {
        if (!ratios[i]) continue;
        const Pipe& pipe = pipes[i];
        const Busiest offered{*ratios[i], pipe.bounds, pipe.header.substr(0, pipe.header.rfind('_'))};
        any.offer(offered);
        if (pipe.bounds != Verdict::scalar) working.offer(offered);
        if (pipe.bounds == Verdict::memory && core_pipes[i].name != "mte1")
            transfers[core_pipes[i].on_vector_cores ? 1 : 0] += *ratios[i];
    }
    if (any.ratio < 0) return std::nullopt;
    if (working.ratio >= saturated) return Judgement{Judgement::Rule::saturated, working};
    if (median_ns < short_kernel_ns) return Judgement{Judgement::Rule::short_kernel};
    any.offer({std::max(transfers[0], transfers[1]), Verdict::memory});
    if (any.ratio >= dominant) return Judgement{Judgement::Rule::dominant, any};
    return Judgement{Judgement::Rule::none_dominant, {any.ratio}};
}

}  // namespace

std::string_view name_of(Verdict verdict) {
    constexpr std::array names{"cube-bound", "vector-bound", "memory-bound", "scalar-bound", "latency-bound"};
    return names[static_cast<std::size_t>(verdict)];
}

void CounterSums::add(const npupipe_pmu& pmu) {
    ++runs;
    if (pmu.cube.records > 0) add_to(cube, pmu.cube);
    if (pmu.vector.records > 0) add_to(vector, pmu.vector);
    for (const npupipe_blocks& blocks : {pmu.cube_blocks, pmu.vector_blocks}) {
        block_cycles += static_cast<double>(blocks.cycles);
        slowest_block_cycles += static_cast<double>(blocks.most_cycles) * static_cast<double>(blocks.count);
    }
}

void CounterSums::merge(const CounterSums& other) {
    runs += other.runs;
    add_to(cube, other.cube);
    add_to(vector, other.vector);
    block_cycles += other.block_cycles;
    slowest_block_cycles += other.slowest_block_cycles;
}

std::optional<double> CounterSums::imbalance() const {
    if (block_cycles == 0) return std::nullopt;
    return 100 * (slowest_block_cycles / block_cycles - 1);
}

PipeCounters::PipeCounters(const npupipe_capture& capture, const Profile& profile)
    : profile_{profile}, counters_{profile.pipe_counters} {
    if ((capture.flags & NPUPIPE_CAPTURE_IMPORTED) != 0) {
        cycle_columns_ = {column_of(capture, false, "total_cycles"), column_of(capture, true, "total_cycles")};
        for (std::size_t i = 0; i < pipes.size(); ++i) {
            const std::string name{core_pipes[i].name};
            ratio_columns_[i] = column_of(capture, core_pipes[i].on_vector_cores, name + "_ratio");
            if (!ratio_columns_[i])
                ratio_columns_[i] = column_of(capture, core_pipes[i].on_vector_cores, name + "_exe_ratio");
            if (ratio_columns_[i]) counters_[i] = static_cast<std::uint16_t>(1U << counter_for(i));
        }
    }
    const auto has = [&](std::string_view name) {
        for (std::size_t i = 0; i < core_pipes.size(); ++i) {
            if (core_pipes[i].name == name && counters_[i] != 0) return true;
        }
        return false;
    };
    is_complete_ = has("mac") && has("vec") && has("scalar") && has("mte2");
}

void PipeCounters::add(const npupipe_task& task, CounterSums& sums) const {
    if ((task.flags & NPUPIPE_TASK_COUNTERS_DOUBTED) != 0) return;
    if (task.pmu != nullptr) {
        if (task.pmu->overflowed == 0 && !profile_.device(task.device).capacity.is_exceeded_by(task))
            sums.add(*task.pmu);
    } else if (task.metrics != nullptr) {
        const double cycles = sums.cube.cycles + sums.vector.cycles;
        for (const bool of_vector_cores : {false, true}) add_metrics(task, of_vector_cores, sums);
        if (cycle_columns_[0] && sums.cube.cycles + sums.vector.cycles > cycles) ++sums.runs;
    }
}

/// A run weighs as much as its cycles or, where the profile lacks those, as its time.
void PipeCounters::add_metrics(const npupipe_task& task, bool of_vector_cores, CounterSums& sums) const {
    const auto value = [&](std::optional<std::size_t> column) {
        return column && std::isfinite(task.metrics[*column]) ? std::max(task.metrics[*column], 0.0) : 0;
    };
    const std::optional<std::size_t> cycles = cycle_columns_[of_vector_cores ? 1 : 0];
    const double weight = cycles ? value(cycles) : static_cast<double>(task.end_ns - task.start_ns);
    CounterSums::Side& side = of_vector_cores ? sums.vector : sums.cube;
    bool was_used = cycles.has_value();
    for (std::size_t i = 0; i < pipes.size(); ++i) {
        if (core_pipes[i].on_vector_cores != of_vector_cores) continue;
        side.values[counter_for(i)] += value(ratio_columns_[i]) * weight;
        was_used |= value(ratio_columns_[i]) > 0;
    }
    if (was_used) side.cycles += weight;
}

PipeRatios PipeCounters::ratios(const CounterSums& sums) const {
    PipeRatios ratios;
    for (std::size_t i = 0; i < pipes.size(); ++i) {
        const CounterSums::Side& side = core_pipes[i].on_vector_cores ? sums.vector : sums.cube;
        if (side.cycles == 0) continue;
        for (std::size_t counter = 0; counter < side.values.size(); ++counter) {
            if ((counters_[i] >> counter & 1U) != 0)
                ratios[i] = ratios[i].value_or(0) + side.values[counter] / side.cycles;
        }
    }
    return ratios;
}

std::optional<Verdict> judge(const PipeRatios& ratios, std::int64_t median_ns) {
    const std::optional<Judgement> judgement = judgement_of(ratios, median_ns);
    return judgement ? std::optional{judgement->busiest.verdict} : std::nullopt;
}

std::string explain_verdict(const PipeRatios& ratios, std::int64_t median_ns) {
    const std::optional<Judgement> judgement = judgement_of(ratios, median_ns);
    if (!judgement) return {};
    const Busiest& busiest = judgement->busiest;
    const double percent = 100 * busiest.ratio;
    if (judgement->rule == Judgement::Rule::short_kernel)
        return fmt::format("A call takes under {} us, and much of that is starting it.", short_kernel_ns / 1000);
    if (judgement->rule == Judgement::Rule::none_dominant)
        return fmt::format("No pipe is busy for {:.0f}% of the cycles.", 100 * dominant);
    if (judgement->rule == Judgement::Rule::saturated) {
        return fmt::format("The pipe {} is busy for {:.0f}% of the cycles; from {:.0f}% a pipe is the limit.",
                           busiest.pipe, percent, 100 * saturated);
    }
    if (busiest.pipe.empty())
        return fmt::format("The busy shares of the load and store pipes add up to {:.0f}%, more than any one pipe has.",
                           percent);
    return fmt::format("The pipe {} is busy for {:.0f}% of the cycles, the most of any pipe.", busiest.pipe, percent);
}

}  // namespace npupipe::actors
