#include "diff/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "diff/summary_rows.hpp"
#include "diff/typical_steps.hpp"

namespace npupipe::actors::comparing {
namespace {

using Shares = std::map<PartKey, Amount>;

struct TimeSplit {
    double busy = 0;
    double computing = 0;
    double idle = 0;
    double kernels = 0;

    void add(const Members& row) {
        const double more = number_in(row, "busy_ns").value_or(0);
        busy += more;
        computing += std::min(more, number_in(row, "computing_ns").value_or(more));
        idle += number_in(row, "idle_ns").value_or(0);
        kernels += number_in(row, "kernels").value_or(0);
    }
};

double sum_of(const Shares& shares) {
    double ns = 0;
    for (const auto& [key, amount] : shares) ns += amount.ns;
    return ns;
}

void share_out(double ns, const Shares& shares, const PartKey& if_none, double share_of_calls, Units& units) {
    const double sum = sum_of(shares);
    units.ns += ns;
    if (sum <= 0) {
        units.parts[if_none].ns += ns;
        return;
    }
    for (const auto& [key, amount] : shares) units.parts[key] += {amount.calls * share_of_calls, ns * amount.ns / sum};
}

class Estimator {
public:
    Estimator(const Members& top, const Run& run) : top_{top}, run_{run} {
        for (const auto& [name, each] : run.figures.operators) {
            const bool is_collective = name.starts_with("hcom") || name.starts_with("nccl");
            if (!is_collective || !run.figures.busy) operators_[{grouping::operators, name}] = {each.count, each.total};
        }
        if (run.figures.unlisted_time > 0)
            operators_[{grouping::other, "other operators"}].ns = run.figures.unlisted_time;
        for (const Members& row : rows_of(top, "idle_causes")) {
            const std::string cause = text_in(row, "cause");
            // The totals show a pause only if it is the one gap with its cause.
            const bool is_pause = cause == "stall" && number_in(row, "count") == 1;
            const bool is_outside = cause == "before the first kernel" || cause == "after the last kernel" || is_pause;
            (is_outside ? outside_ns_ : causes_[{grouping::idle, cause}].ns) += row.number("time_ns");
        }
    }

    Units whole_run() const {
        const std::vector<Members> devices = rows_of(top_, "device_time");
        TimeSplit split;
        for (const Members& device : devices) split.add(device);
        split.idle = std::max(0.0, split.idle - outside_ns_);
        if (!run_.figures.busy || split.busy == 0) split = {sum_of(operators_), sum_of(operators_)};
        Units units{.count = std::max<double>(1, static_cast<double>(devices.size()))};
        fill(split, 1, units);
        return units;
    }

    Units steps() const {
        std::map<double, std::vector<Members>> by_device;
        for (const Members& row : rows_of(top_, "steps")) by_device[row.number("device_id")].push_back(row);
        Units units;
        TimeSplit split;
        for (const auto& [device, rows] : by_device) add_typical(rows, split, units);
        if (units.count > 0) fill(split, split.kernels / std::max(1.0, run_.calls()), units);
        return units;
    }

private:
    static std::int64_t integer_in(const Members& row, std::string_view id) {
        return row.has(id) ? row.integer(id, 1LL << 52) : 0;
    }

    static void add_typical(const std::vector<Members>& rows, TimeSplit& split, Units& units) {
        std::vector<StepTime> times;
        times.reserve(rows.size());
        for (const Members& row : rows) times.push_back({integer_in(row, "time_ns"), integer_in(row, "kernels")});
        times.front().is_first = times.back().is_last = true;
        const std::vector<StepUse> uses = choose_steps(times);
        const std::int64_t count = std::count(uses.begin(), uses.end(), StepUse::typical);
        SumVariance busy{count};
        SumVariance idle{count};
        std::int64_t position = 0;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            if (uses[i] != StepUse::typical) continue;
            split.add(rows[i]);
            busy.add(position, integer_in(rows[i], "busy_ns"));
            idle.add(position++, integer_in(rows[i], "idle_ns"));
        }
        units.add({.count = static_cast<double>(count),
                   .busy_variance = busy.variance(),
                   .idle_variance = idle.variance(),
                   .is_inferred = text_in(rows.front(), "source") == "inferred"});
    }

    void fill(const TimeSplit& split, double share_of_calls, Units& units) const {
        share_out(split.computing, operators_, {grouping::other, "computing"}, share_of_calls, units);
        share_out(split.busy - split.computing, {}, {grouping::communication, exposed_communication}, 0, units);
        share_out(split.idle, causes_, {grouping::idle, "unknown"}, 0, units);
    }

    const Members& top_;
    const Run& run_;
    Shares operators_;
    Shares causes_;
    double outside_ns_ = 0;  ///< before the first kernel, after the last, and in a pause
};

}  // namespace

Breakdown estimate_units(const Members& top, const Run& run) {
    const Estimator estimator{top, run};
    Breakdown breakdown{estimator.whole_run()};
    if (Units steps = estimator.steps(); steps.count > 0) breakdown.steps.push_back(std::move(steps));
    return breakdown;
}

}  // namespace npupipe::actors::comparing
