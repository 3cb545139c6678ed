// Predictions against the truth: pairs of simulated runs that differ by one change.
#include <fmt/format.h>

#include <random>

#include "training_run.hpp"

namespace npupipe::test {
namespace {

using std::chrono::microseconds;

/// A run, and one change to it.
struct Pair {
    sim::Scenario before;
    sim::Scenario after;
    std::string change;

    explicit Pair(unsigned seed) {
        std::mt19937 random{seed};
        const auto pick = [&](std::int64_t least, std::int64_t most) {
            return least + static_cast<std::int64_t>(random() % static_cast<unsigned>(most - least + 1));
        };
        const std::array<const char*, 4> kinds{"graph", "fuse", "overlap", "speedup"};
        change = kinds.at(seed % kinds.size());
        before.seed = seed;
        before.extras = pick(0, 2) == 0 ? "steps|torch" : "steps";
        before.streams = pick(1, 3);
        before.layers = pick(3, 8);
        before.trial.steps = 8;
        before.trial.synchronises = pick(0, 3) > 0;
        // A launch takes about 13 us, and the average kernel 16 us. So half of the runs are host-bound.
        before.trial.host_work = microseconds{pick(0, 1) == 0 ? pick(0, 2) : pick(5, 40)};
        const bool communicates = change == "overlap" || pick(0, 2) > 0;
        before.trial.collective = microseconds{communicates ? pick(10, 600) : 0};
        after = before;
        if (change != "speedup") {
            after.trial.changes = change;
            return;
        }
        const std::array<const char*, 3> types{"MatMulV2", "MatMulV2", "FlashAttentionScore"};
        const std::array<std::pair<int, const char*>, 4> factors{{{-20, "1.25"}, {-50, "2"}, {-75, "4"}, {100, "0.5"}}};
        const auto& [percent, factor] = factors.at(pick(0, 3));
        after.slowdown = {types.at(pick(0, 2)), percent};
        change = fmt::format("speedup:{}={}", after.slowdown.op_type, factor);
    }
};

class TrueSteps : private sim::TruthSink, private wire::Collector {
public:
    explicit TrueSteps(const sim::Scenario& scenario) {
        sim::Simulator simulator{scenario, *this, this};
        while (simulator.advance()) continue;
    }

    double median_ns() const {
        std::vector<std::int64_t> times;
        for (std::size_t i = 1; i < ends_.size(); ++i) times.push_back(ends_[i] - ends_[i - 1]);
        std::sort(times.begin(), times.end());
        return static_cast<double>(times.at(times.size() / 2));
    }

private:
    void on_task(const sim::TrueTask& task) override {
        if (task.kernel_name == "ApplyAdamW") ends_.push_back(task.end_ns);
    }
    void on_metadata(std::string_view /*path*/, std::string_view /*text*/) override {}
    void on_data(const wire::Channel& /*channel*/, wire::Bytes /*bytes*/) override {}

    std::vector<std::int64_t> ends_;
};

std::map<std::string, std::vector<Line>> tables_of(const sim::Scenario& run, const std::vector<std::string>& changes) {
    Config config = simulating(
        {{"seed", run.seed},
         {"extras", run.has("torch") ? std::vector<std::string>{"steps", "torch"} : std::vector<std::string>{"steps"}},
         {"streams", run.streams},
         {"layers", run.layers},
         {"trial.steps", run.trial.steps},
         {"trial.synchronises", run.trial.synchronises},
         {"trial.host_work", run.trial.host_work},
         {"trial.collective", run.trial.collective},
         {"trial.changes", run.trial.changes.empty() ? std::vector<std::string>{} : std::vector{run.trial.changes}}});
    const auto kept = std::make_shared<Kept>();
    Pipeline pipeline{config.add_transform("totals", "summarize", {"ops"}, {{"what_if", changes}})
                          .add_sink("kept", kept, {"totals"})};
    pipeline.start();
    EXPECT_THAT(pipeline.wait().errors, testing::IsEmpty());
    return kept->tables;
}

Line row_of(const std::vector<Line>& rows, const std::string& column, const std::string& text) {
    const auto found =
        std::find_if(rows.begin(), rows.end(), [&](const Line& row) { return row.at(column).text == text; });
    if (found == rows.end()) throw std::runtime_error{"no row has " + text};
    return *found;
}

double ns_of(const Line& row, const char* column) { return static_cast<double>(row.at(column).integer); }

struct Score {
    int pairs = 0;
    int host_bound = 0;
    int in_range = 0;
    int narrow = 0;
    double total_error = 0;
    double worst_error = 0;

    std::string text() const {
        return fmt::format("{} pairs, {} host-bound: mean error {:.2f}%, worst {:.2f}%, {} in range, {} narrow", pairs,
                           host_bound, 100 * total_error / pairs, 100 * worst_error, in_range, narrow);
    }
};

// NPUPIPE_FIRST_SEED chooses other pairs, and has each of them printed.
TEST(WhatIf, PredictsTheStepOfARunThatDiffersByOneChange) {
    const char* const chosen = std::getenv("NPUPIPE_FIRST_SEED");  // NOLINT(concurrency-mt-unsafe)
    const unsigned first = chosen == nullptr ? 1 : static_cast<unsigned>(std::stoul(chosen));
    std::map<std::string, Score> scores;
    for (unsigned seed = first; seed < first + 200; ++seed) {
        const Pair pair{seed};
        auto tables = tables_of(pair.before, {pair.change});
        const Line row = row_of(tables["what_if"], "Change", pair.change);
        const double truth = TrueSteps{pair.after}.median_ns();
        const double measured = ns_of(row, "Measured(us)");
        const double predicted = ns_of(row, "Predicted(us)");
        const double low = ns_of(row, "Low(us)");
        const double high = ns_of(row, "High(us)");
        const double error = std::abs(predicted / truth - 1);
        const bool is_narrow = high - low <= std::max(std::abs(measured - predicted) / 3, 0.02 * measured);
        const auto is_host_bound = [](const Line& each) { return each.at("Kind").text == "host_bound"; };
        for (Score* score : {&scores["all"], &scores[pair.change.substr(0, pair.change.find(':'))]}) {
            ++score->pairs;
            score->host_bound +=
                std::any_of(tables["findings"].begin(), tables["findings"].end(), is_host_bound) ? 1 : 0;
            score->in_range += low <= truth && truth <= high ? 1 : 0;
            score->narrow += is_narrow ? 1 : 0;
            score->total_error += error;
            score->worst_error = std::max(score->worst_error, error);
        }
        if (chosen == nullptr) continue;
        fmt::print(
            "{} {} extras={} streams={} layers={} sync={} host={} collective={} none={:.0f} measured={:.0f} "
            "truth={:.0f} "
            "predicted={:.0f} low={:.0f} high={:.0f} error={:.2f}%{}{}\n",
            seed, pair.change, pair.before.extras, pair.before.streams, pair.before.layers,
            pair.before.trial.synchronises, pair.before.trial.host_work.count() / 1000,
            pair.before.trial.collective.count() / 1000, ns_of(tables["what_if"].front(), "Predicted(us)") / 1000,
            measured / 1000, truth / 1000, predicted / 1000, low / 1000, high / 1000, 100 * error,
            low <= truth && truth <= high ? "" : " OUTSIDE", is_narrow ? "" : " WIDE");
    }
    for (const auto& [change, score] : scores) fmt::print("{}: {}\n", change, score.text());
    const Score& all = scores["all"];
    EXPECT_LE(all.total_error / all.pairs, 0.02);
    EXPECT_LE(all.worst_error, 0.05);
    EXPECT_GE(all.in_range, 180);
    // The goal is all of them. docs/what-if.md reports the few that are wider.
    EXPECT_GE(all.narrow, 195);
    EXPECT_THAT(all.host_bound, testing::AllOf(testing::Ge(40), testing::Le(160)));
}

}  // namespace
}  // namespace npupipe::test
