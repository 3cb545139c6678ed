#include "answers/pipes.hpp"

#include <algorithm>
#include <string>

#include "wire/pmu_table.hpp"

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

std::vector<std::size_t> counters_of(const wire::GroupColumn& column, std::span<const std::uint16_t> events) {
    std::vector<std::size_t> counters;
    for (const wire::Term& term : column.terms) {
        if (const auto counter = wire::counter_of(events, term.event)) counters.push_back(*counter);
    }
    return counters;
}

/// Those of the first formula for this pipe whose events were all counted.
std::vector<std::size_t> counters_of(const Pipe& pipe, wire::Family family, std::span<const std::uint16_t> events) {
    const bool has_one_kind = family == wire::Family::ascend_310b;
    for (const char* name : {"PipeUtilization", "PipeUtilizationExct", "PipelineExecuteUtilization"}) {
        const wire::PmuGroup* group = wire::find_group(family, name);
        if (group == nullptr) continue;
        for (const wire::GroupColumn& column : group->columns) {
            const wire::Cores other = pipe.on_vector_cores ? wire::Cores::cube : wire::Cores::vector;
            if (has_one_kind ? column.is_blank_on_310b : column.cores == other) continue;
            if (column.name != pipe.name && column.name != std::string{pipe.name} + "_exe") continue;
            std::vector<std::size_t> counters = counters_of(column, events);
            if (counters.size() == column.terms.size()) return counters;
        }
    }
    return {};
}

/// Keeps the busiest of what it is offered.
struct Busiest {
    double ratio = -1;
    Verdict verdict = Verdict::latency;

    void offer(double other_ratio, Verdict other) {
        if (other_ratio > ratio) *this = {other_ratio, other};
    }
};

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

PipeCounters::PipeCounters(wire::Family family, const npupipe_capture& capture) {
    std::vector<std::string_view> counted;
    for (std::size_t i = 0; i < pipes.size(); ++i) {
        counters_[i] =
            counters_of(pipes[i], family, pipes[i].on_vector_cores ? capture.vector_events : capture.cube_events);
        if (!counters_[i].empty()) counted.push_back(pipes[i].name);
    }
    const auto has = [&](std::string_view name) { return std::count(counted.begin(), counted.end(), name) > 0; };
    is_complete_ = has("mac") && has("vec") && has("scalar") && has("mte2");
}

PipeRatios PipeCounters::ratios(const CounterSums& sums) const {
    PipeRatios ratios;
    for (std::size_t i = 0; i < pipes.size(); ++i) {
        const CounterSums::Side& side = pipes[i].on_vector_cores ? sums.vector : sums.cube;
        if (side.cycles == 0) continue;
        for (const std::size_t counter : counters_[i])
            ratios[i] = ratios[i].value_or(0) + side.values[counter] / side.cycles;
    }
    return ratios;
}

std::optional<Verdict> judge(const PipeRatios& ratios, std::int64_t median_ns) {
    Busiest working;  // a core that only waits keeps its scalar pipe busy
    Busiest any;
    std::array<double, 2> transfers{};  // to and from global memory, on each kind of core
    for (std::size_t i = 0; i < pipes.size(); ++i) {
        if (!ratios[i]) continue;
        const Pipe& pipe = pipes[i];
        any.offer(*ratios[i], pipe.bounds);
        if (pipe.bounds != Verdict::scalar) working.offer(*ratios[i], pipe.bounds);
        if (pipe.bounds == Verdict::memory && pipe.name != "mte1")
            transfers[pipe.on_vector_cores ? 1 : 0] += *ratios[i];
    }
    if (any.ratio < 0) return std::nullopt;
    if (working.ratio >= saturated) return working.verdict;
    if (median_ns < short_kernel_ns) return Verdict::latency;
    any.offer(std::max(transfers[0], transfers[1]), Verdict::memory);
    return any.ratio >= dominant ? any.verdict : Verdict::latency;
}

}  // namespace npupipe::actors
