// Each fault, judged against the same run without it.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "actors/sim/recording.hpp"
#include "wire/task_key.hpp"

namespace npupipe::sim {
namespace {

using wire::Feed;
using Record = std::array<std::byte, 64>;

constexpr wire::Channel soc_log{Feed::soc_log};

Scenario with(const Scenario::Faults& faults) { return {.tasks = 3000, .threads = 4, .faults = faults}; }

std::size_t touched(const Recording& run) {
    return std::count_if(run.truth.begin(), run.truth.end(), [](const TrueTask& task) { return task.touched; });
}

TEST(Faults, TouchExactlyTheTasksWhoseLogRecordsAreNotThereOnce) {
    const Recording clean{with({})};
    for (const Scenario::Faults& faults : std::vector<Scenario::Faults>{{.channels = "soc_log", .drop = 0.02},
                                                                        {.channels = "soc_log", .duplicate = 0.02},
                                                                        {.channels = "soc_log", .corrupt = 0.02}}) {
        const Recording damaged{with(faults)};
        const auto records = damaged.records<Record>(soc_log);
        const std::multiset<Record> delivered{records.begin(), records.end()};
        std::set<std::pair<std::uint32_t, std::uint32_t>> hit;
        for (const Record& record : clean.records<Record>(soc_log)) {
            const auto key = wire::task_key(wire::read<wire::DeviceHeader>(record.data()), wire::IdEncoding::expanded);
            if (delivered.count(record) != 1) hit.emplace(key.stream, key.id);
        }
        EXPECT_NEAR(static_cast<double>(hit.size()), 6500 * 0.02, 40);
        for (std::size_t i = 0; i < clean.truth.size(); ++i) {
            TrueTask expected = clean.truth[i];
            expected.touched = hit.contains({expected.stream, expected.task_id});
            EXPECT_TRUE(damaged.truth.at(i) == expected) << i;
        }
        EXPECT_TRUE(damaged.data.at({Feed::pmu}) == clean.data.at({Feed::pmu}));
    }
}

TEST(Faults, OnTheHostTouchTasksThatEndedBeforeTheirCallReturned) {
    for (const char* channel : {"api", "task_track"}) {
        const Recording run{{.tasks = 3000, .runtime_spans = true, .faults = {.channels = channel, .drop = 1}}};
        // No API call launches the tasks that start and stop profiling.
        EXPECT_EQ(touched(run), channel == std::string_view{"api"} ? 2998 : 3000);
    }
}

TEST(Faults, DelayARecordByAtMost2MillisecondsAnd200Records) {
    for (const std::int64_t threads : {1, 8}) {
        const Recording run{{.tasks = 5000, .threads = threads, .faults = {.duplicate = 0.5, .late = 0.05}}};
        const auto log = run.records<wire::SocLog>(soc_log, 64);
        std::size_t worst_records = 0;
        std::uint64_t worst_ticks = 0;
        std::vector<std::uint64_t> latest{0};
        for (const wire::SocLog& record : log) {
            const auto overtaken_at = std::upper_bound(latest.begin(), latest.end(), record.time);
            const auto overtakers = std::count_if(log.begin() + (overtaken_at - latest.begin() - 1),
                                                  log.begin() + static_cast<std::ptrdiff_t>(latest.size() - 1),
                                                  [&](const wire::SocLog& other) { return other.time > record.time; });
            worst_records = std::max<std::size_t>(worst_records, overtakers);
            latest.push_back(std::max(latest.back(), record.time));
            worst_ticks = std::max(worst_ticks, latest.back() - record.time);
        }
        EXPECT_GT(worst_records, 50);
        EXPECT_LE(worst_records, 200);
        EXPECT_LE(worst_ticks, 2 * 50'000);
    }
}

TEST(Faults, LateRecordsAllArriveInTheEnd) {
    EXPECT_EQ(Recording{with({.late = 0.5})}.data.at(soc_log).size(), Recording{with({})}.data.at(soc_log).size());
}

TEST(Faults, SplitReadsChangeNoByte) {
    const Recording clean{with({})};
    const Recording split{with({.split_reads = true})};
    EXPECT_TRUE(split.data == clean.data);
    EXPECT_GT(split.reads, 3 * clean.reads);
    EXPECT_EQ(touched(split), 0);
}

TEST(Faults, ALostFlipTouchesTheLapAfterIt) {
    for (const char* channel : {"task_track", "ts_track"}) {
        const Recording run{
            {.tasks = 200, .streams = 1, .first_task_id = 65500, .faults = {.channels = channel, .lost_flips = 1}}};
        for (const TrueTask& task : run.truth) EXPECT_EQ(task.touched, task.stream == 1 && task.task_id < 65500);
        EXPECT_EQ(run.data.contains({Feed::ts_track}), channel != std::string_view{"ts_track"});
    }
}

TEST(Faults, MissingDictionariesTouchEveryTask) {
    const Recording run{with({.no_dictionaries = true})};
    EXPECT_FALSE(run.data.contains({Feed::hash_dictionary}));
    EXPECT_FALSE(run.data.contains({Feed::type_dictionary}));
    EXPECT_EQ(touched(run), 3000);
}

TEST(Faults, AKilledRunStopsShortWithNoEndInfo) {
    Recording run;
    Simulator simulator{with({.kill_after = 1000}), run, &run};
    while (simulator.advance()) {
    }
    EXPECT_TRUE(simulator.killed());
    EXPECT_EQ(simulator.tasks_done(), 1000);
    EXPECT_GE(run.truth.size(), 1000);
    EXPECT_FALSE(run.metadata.contains("host/end_info"));
    const std::string whole_log = Recording{with({})}.data.at(soc_log);
    EXPECT_TRUE(whole_log.starts_with(run.data.at(soc_log)));
}

}  // namespace
}  // namespace npupipe::sim
