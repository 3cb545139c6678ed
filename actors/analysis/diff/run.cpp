#include "diff/run.hpp"

#include <algorithm>

namespace npupipe::actors::comparing {

void Units::add(const Units& other) {
    count += other.count;
    ns += other.ns;
    busy_variance += other.busy_variance;
    idle_variance += other.idle_variance;
    is_inferred |= other.is_inferred;
    has_time_between &= other.has_time_between;
    for (const auto& [key, amount] : other.parts) parts[key] += amount;
}

std::size_t Units::layers() const {
    std::size_t found = 0;
    for (const auto& [key, amount] : parts) found += key.grouping == grouping::layer ? 1U : 0U;
    return found;
}

std::map<std::string, Amount> Units::operators() const {
    std::map<std::string, Amount> by_name;
    for (const auto& [key, amount] : parts) {
        if (key.grouping == grouping::operators) by_name[key.name] += amount;
    }
    return by_name;
}

void Breakdown::add(const Breakdown& other) {
    run.add(other.run);
    for (const Units& more : other.steps) {
        const auto same =
            std::find_if(steps.begin(), steps.end(), [&](const Units& own) { return own.kind == more.kind; });
        same == steps.end() ? steps.push_back(more) : same->add(more);
    }
}

void blend(OperatorFigures& sum, const OperatorFigures& more) {
    if (sum.count == 0) {
        sum = more;
        return;
    }
    sum.count += more.count;
    sum.devices += more.devices;
    sum.total += more.total;
    const double weight = more.count / sum.count;
    using Figures = OperatorFigures;
    for (const auto mean : {&Figures::median, &Figures::median_low, &Figures::median_high, &Figures::lower_quartile,
                            &Figures::upper_quartile})
        sum.*mean += weight * (more.*mean - sum.*mean);
    if (more.cycles > 0) sum.cycles += weight * (more.cycles - sum.cycles);
    for (const auto& [pipe, ratio] : more.pipes) sum.pipes[pipe] += weight * (ratio - sum.pipes[pipe]);
}

void Run::add(const Run& other) {
    const RunFigures& more = other.figures;
    const auto sum = [](std::optional<double> a, std::optional<double> b) {
        return a && b ? std::optional{*a + *b} : std::nullopt;
    };
    figures.busy = sum(figures.busy, more.busy);
    figures.idle = sum(figures.idle, more.idle);
    figures.is_complete &= more.is_complete;
    if (figures.is_host_bound != true && more.is_host_bound != false) figures.is_host_bound = more.is_host_bound;
    figures.unlisted_time += more.unlisted_time;
    for (const auto& [name, each] : more.operators) blend(figures.operators[name], each);
    for (const auto& [name, by_shape] : other.shapes) {
        for (const auto& [shape, each] : by_shape) blend(shapes[name][shape], each);
    }
    measured&& other.measured ? measured->add(*other.measured) : measured.reset();
    estimated.add(other.estimated);
    for (const auto& [component, peak] : other.memory) {
        MemoryPeak& own = memory[component];
        own = {std::max(own.allocated_mb, peak.allocated_mb), std::max(own.reserved_mb, peak.reserved_mb)};
    }
    waiting_operators.insert(other.waiting_operators.begin(), other.waiting_operators.end());
}

double Run::calls() const {
    double calls = 0;
    for (const auto& [name, each] : figures.operators) calls += each.count;
    return calls;
}

}  // namespace npupipe::actors::comparing
