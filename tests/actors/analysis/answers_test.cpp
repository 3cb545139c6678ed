// The plain classes behind the answers, on made-up tasks.
#include <gmock/gmock.h>

#include <random>

#include "answers/alone_time.hpp"
#include "answers/idle_causes.hpp"
#include "answers/launch_log.hpp"
#include "answers/sequences.hpp"
#include "clock/device_offset.hpp"
#include "model/repetition.hpp"

namespace npupipe::actors {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;

TEST(Quantiles, AreExactForFewValuesAndCloseForMany) {
    Quantiles few;
    for (const std::int64_t value : {40, 10, 30, 20}) few.add(value);
    EXPECT_THAT((std::array{few.at(0), few.at(0.5), few.at(0.51), few.at(1)}), ElementsAre(10, 20, 30, 40));

    std::mt19937 random{1};
    std::vector<std::int64_t> values;
    std::array<Quantiles, 2> halves;
    for (int i = 0; i < 100'001; ++i) {
        values.push_back(static_cast<std::int64_t>(1000 + random() % 1000) << random() % 6);
        if (halves[i % 2].add(values.back())) halves[i % 2].shrink_to(Quantiles::max_buckets);
    }
    EXPECT_LE(halves[0].size(), Quantiles::max_buckets);
    halves[0].merge(halves[1]);
    std::sort(values.begin(), values.end());
    for (const int rank : {50'000, 99'000}) {
        EXPECT_LE(std::abs(halves[0].at(rank / 1e5) - values[rank]), values[rank] / 200);
    }
}

std::optional<Verdict> verdict(const std::map<std::string_view, double>& busy, std::int64_t median_ns = 100'000) {
    PipeRatios ratios;
    for (std::size_t i = 0; i < pipes.size(); ++i) {
        if (busy.contains(pipes[i].header)) ratios[i] = busy.at(pipes[i].header);
    }
    return judge(ratios, median_ns);
}

TEST(Verdicts, FollowTheDocumentedRule) {
    EXPECT_EQ(verdict({{"aic_mac_ratio", 0.85}, {"aic_mte2_ratio", 0.8}, {"aic_fixpipe_ratio", 0.2}}), Verdict::cube);
    EXPECT_EQ(verdict({{"aic_mac_ratio", 0.85}, {"aiv_scalar_ratio", 0.99}}), Verdict::cube);
    EXPECT_EQ(verdict({{"aiv_vec_ratio", 0.9}}, 3000), Verdict::vector);
    EXPECT_EQ(verdict({{"aic_mac_ratio", 0.05}, {"aic_mte2_ratio", 0.4}, {"aic_fixpipe_ratio", 0.3}}), Verdict::memory);
    EXPECT_EQ(verdict({{"aic_mte2_ratio", 0.4}, {"aiv_mte2_ratio", 0.4}}), Verdict::latency);
    EXPECT_EQ(verdict({{"aiv_scalar_ratio", 0.6}, {"aiv_vec_ratio", 0.4}}), Verdict::scalar);
    EXPECT_EQ(verdict({{"aiv_scalar_ratio", 0.6}}, 3000), Verdict::latency);
    EXPECT_EQ(verdict({}), std::nullopt);
}

TEST(Blocks, AreAsImbalancedAsTheSlowestExceedsTheAverage) {
    CounterSums sums;
    EXPECT_EQ(sums.imbalance(), std::nullopt);
    sums.add({.vector_blocks = {.count = 4, .cycles = 400, .most_cycles = 250}});
    EXPECT_EQ(sums.imbalance(), 150);
}

TEST(Repetition, IsThatOfWholeStepsDespiteTheirLayersAndAWarmUp) {
    std::vector<std::uint32_t> step{1};
    for (int layer = 0; layer < 5; ++layer) step.insert(step.end(), {2, 3, 4});
    step.push_back(5);
    std::vector<std::uint32_t> run{9, 8, 7};
    for (int i = 0; i < 3; ++i) run.insert(run.end(), step.begin(), step.end());
    run.insert(run.end(), {1, 2});

    const Symbols unit = repeating_unit(run);
    EXPECT_THAT(step, ElementsAreArray(unit));
    EXPECT_THAT(occurrences(step, run), ElementsAre(3, 20, 37));
    EXPECT_TRUE(repeating_unit(std::array{1U, 2U, 3U, 1U, 2U}).empty());
}

class Sweep : public testing::Test {
protected:
    /// In µs.
    TaskFacts task(Role role, std::int64_t start, std::int64_t end, std::int64_t launch = 1, std::uint32_t stream = 0,
                   const char* name = "kernel") {
        return {1000 * start, 1000 * end, 1000 * launch, 0, names.intern(name), nullptr, 0, stream, 7, 0,
                role,         false,      true};
    }

    /// The causes of the gap from 20 µs to the last of these tasks, in µs.
    std::map<Cause, std::int64_t> causes(const std::vector<TaskFacts>& tasks) {
        IdleCauses idle{&calls};
        idle.add(task(Role::computing, 10, 20));
        const Gap* gap = nullptr;
        for (const TaskFacts& each : tasks) gap = idle.add(each);
        std::map<Cause, std::int64_t> found;
        for (std::size_t i = 0; gap != nullptr && i < cause_names.size(); ++i) {
            if (gap->causes.values[i] != 0) found[static_cast<Cause>(i)] = gap->causes.values[i] / 1000;
        }
        return found;
    }

    core::Names names;
    HostCalls calls;
};

TEST_F(Sweep, SplitsAGapByItsCauses) {
    using enum Cause;
    using Found = std::map<Cause, std::int64_t>;
    const core::Name call = names.intern("call");
    calls.add(std::array{npupipe_span{32'000, 35'000, 1, call, call, nullptr, 7},
                         npupipe_span{30'000, 40'000, 2, call, call, nullptr, 7},
                         npupipe_span{0, 90'000, 3, call, call, nullptr, 8}});

    EXPECT_EQ(causes({task(Role::computing, 24, 30)}), (Found{{dispatch, 4}}));
    EXPECT_EQ(causes({task(Role::computing, 55, 60, 50)}), (Found{{late_in_call, 10}, {late_outside_calls, 25}}));
    EXPECT_EQ(causes({task(Role::computing, 925, 930, 25)}), (Found{{late_outside_calls, 5}, {stall, 900}}));
    EXPECT_EQ(causes({task(Role::computing, 55, 60, 0)}), (Found{{unknown, 35}}));
    EXPECT_EQ(causes({task(Role::copy, 12, 50, 1, 3), task(Role::event_wait, 21, 51), task(Role::copy, 52, 70),
                      task(Role::computing, 71, 80)}),
              (Found{{dispatch, 3}, {event_wait, 30}, {copy, 18}}));
    EXPECT_EQ(causes({task(Role::event_wait, 21, 5000, 1, 4), task(Role::communication_wait, 22, 600, 1, 3),
                      task(Role::communicating, 601, 700, 1, NPUPIPE_NONE)}),
              (Found{{dispatch, 3}, {communication_wait, 578}}));
}

TEST_F(Sweep, AccountsForAllOfAGapWithMoreCopiesThanItHolds) {
    IdleCauses idle{&calls};
    ByCause total;
    const std::int64_t copies = 3 * IdleCauses::max_pending;
    idle.add(task(Role::computing, 5, 10));
    for (std::int64_t i = 1; i <= copies + 1; ++i) {
        if (const Gap* gap = idle.add(task(i <= copies ? Role::copy : Role::computing, 10 * i, 10 * i + 9)))
            total += gap->causes;
    }
    EXPECT_EQ(total[Cause::copy], 9000 * copies);
    EXPECT_EQ(total.sum(), 10'000 * copies);
}

TEST_F(Sweep, CreditsAnOperatorOnlyWithTheTimeInWhichItRanAlone) {
    std::array<OperatorTotals, 3> totals;
    std::array kernels{task(Role::computing, 0, 100), task(Role::communicating, 10, 30),
                       task(Role::computing, 90, 150)};
    AloneTime alone;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        kernels[i].totals = &totals[i];
        alone.add(kernels[i]);
    }
    alone.finish();
    EXPECT_THAT((std::array{totals[0].alone_ns, totals[1].alone_ns, totals[2].alone_ns}),
                ElementsAre(70'000, 0, 50'000));
}

TEST_F(Sweep, RanksShortKernelsThatFollowEachOtherOnAStream) {
    Sequences sequences;
    for (std::int64_t at = 0; at < 5000; at += 1000) {
        sequences.add(task(Role::computing, at, at + 5, 1, 0, "Cast"));
        sequences.add(task(Role::computing, at + 1, at + 2, 1, 1, "Beside"));
        sequences.add(task(Role::computing, at + 6, at + 10, 1, 0, "Mul"));
        sequences.add(task(Role::computing, at + 11, at + 15, 1, 0, "Add"));
        sequences.add(task(Role::computing, at + 16, at + 900, 1, 0, "Long"));
    }
    const std::vector<Sequences::Candidate> ranked = sequences.ranked(10);
    ASSERT_EQ(ranked.size(), 1);
    EXPECT_EQ(ranked[0].text(), "Cast > Mul > Add");
    EXPECT_THAT((std::array{ranked[0].count, ranked[0].ns, ranked[0].launches_saved()}),
                ElementsAre(5, 5 * (5'000 + 4'000 + 4'000), 10));
}

TEST(LaunchLog, CountsAThreadsKernelsExactlyIfTheyAreRecentAndCloselyIfNot) {
    constexpr std::int64_t kernels = 600'000;
    LaunchLog log;
    for (std::int64_t i = 0; i < kernels; ++i) {
        log.add({(i ^ 7) + 1, 3, nullptr, static_cast<std::uint32_t>(i % 2)});
        if (log.is_full()) log.fold(log.launch_at_eighths(4));
    }
    const auto count = [&](std::uint32_t thread, std::int64_t start_ns) {
        std::int64_t sum = 0;
        log.for_each(thread, start_ns, kernels, [&](const LaunchLog::Entry& entry) { sum += entry.count; });
        return std::pair{sum, log.is_exact_at(start_ns)};
    };
    EXPECT_EQ(count(0, 0), std::pair(kernels / 2, true));
    EXPECT_EQ(count(1, kernels - 999), std::pair(std::int64_t{500}, true));
    EXPECT_EQ(count(9, kernels - 999), std::pair(std::int64_t{1000}, true));
    EXPECT_FALSE(count(1, 200'000).second);
    EXPECT_LE(std::abs(count(1, 200'000).first - 200'000), kernels / 2000);
}

TEST(ClockOffsets, TrustNeitherAStallNorACallThatTimedOut) {
    constexpr std::int64_t ms = 1'000'000;
    std::array<npupipe_task, 3> tasks{{
        {.start_ns = 100 * ms, .end_ns = 101 * ms, .launch_ns = 1 * ms, .flags = NPUPIPE_TASK_OPERATOR},
        {.start_ns = 200 * ms, .end_ns = 300 * ms, .launch_ns = 200 * ms + 40'000, .flags = NPUPIPE_TASK_OPERATOR},
        {.start_ns = 300 * ms, .end_ns = 301 * ms, .launch_ns = 260 * ms, .flags = NPUPIPE_TASK_OPERATOR},
    }};
    DeviceOffset device{0, true};
    device.add(Synchronisation{201 * ms, 250 * ms, 0, true});
    for (npupipe_task& task : tasks) device.add(task, 0);
    device.settle(0);
    EXPECT_THAT((std::array{tasks[0].clock_offset_ns, tasks[1].clock_offset_ns, tasks[2].clock_offset_ns}),
                ElementsAre(0, -41'000, -41'000));
    EXPECT_FALSE(device.finish().has_least);
}

}  // namespace
}  // namespace npupipe::actors
