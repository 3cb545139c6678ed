// 310P and 910A: their columns, the counters that have no time, and the tasks that their log lacks.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "standard_run.hpp"
#include "support/csv.hpp"
#include "support/files.hpp"
#include "support/ledger.hpp"
#include "wire/bytes.hpp"
#include "wire/hwts_records.hpp"

namespace npupipe::test {
namespace {

using testing::HasSubstr;

class Hwts : public testing::TestWithParam<const char*> {
protected:
    struct Tally {
        std::size_t kernels = 0;
        std::size_t right = 0;
        std::size_t wrong = 0;
    };

    void simulate(Settings scenario, int tasks = 6000) {
        scenario.insert(scenario.end(), {{"chip", GetParam()}, {"tasks", tasks}, {"save", dir_ / "in"}});
        run(simulating(scenario));
    }

    /// The simulator's cores are busy for nine tenths of a run, so the cycles tell whose counters they are.
    Tally count_counters() {
        const double mhz = GetParam() == std::string_view{"310P"} ? 1080 : 1000;
        Tally tally;
        const auto count = [&](Batch<Task> tasks) {
            for (const Task task : tasks) {
                const npupipe_task& raw = task.raw();
                tally.kernels += task.type() == "AI_CORE" || task.type() == "AI_VECTOR_CORE" ? 1 : 0;
                if (raw.pmu == nullptr) continue;
                const double busy_ns = static_cast<double>(raw.pmu->cube.cycles) / mhz / 0.9 * 1000;
                const auto duration_ns = static_cast<double>(raw.end_ns - raw.start_ns);
                // The simulated 910A's toolkit does not record the block counts of a captured graph.
                const double blocks = raw.block_count > 0 ? raw.block_count : std::round(busy_ns / duration_ns);
                ++(std::abs(busy_ns / blocks - duration_ns) < 40 ? tally.right : tally.wrong);
            }
        };
        report_ = run(reading(dir_ / "in").add_sink("count", count, {"ops"})).report;
        EXPECT_TRUE(balances(report_));
        return tally;
    }

    /// Removes a file's records for which `drop(index, record)` holds. The rest keep their rolling counters.
    template <class Record, class Drop>
    void thin(Drop drop, bool renumbers = false) {
        const char* name = std::is_same_v<Record, wire::HwtsLog> ? "hwts.data.0.slice_0" : "aicore.data.0.slice_0";
        for (const std::filesystem::path& file : std::filesystem::recursive_directory_iterator{dir_ / "in"}) {
            if (file.filename() != name) continue;
            const std::string whole = read_file(file);
            std::string kept;
            for (std::size_t i = 0; i < whole.size() / sizeof(Record); ++i) {
                auto record = wire::read<Record>(std::as_bytes(std::span{whole}).data() + i * sizeof(Record));
                if (drop(i, record)) continue;
                if (renumbers) {
                    record.header.bits =
                        static_cast<std::uint8_t>(record.header.function() | kept.size() / sizeof record << 4U);
                }
                kept.append(reinterpret_cast<const char*>(&record), sizeof record);
            }
            write_file(file, kept);
            write_file(file.native() + ".done", "filesize:" + std::to_string(kept.size()) + "\n");
        }
    }

    template <class Record>
    void lose(std::size_t first, std::size_t count) {
        thin<Record>([&](std::size_t index, const Record& /*record*/) { return index - first < count; });
    }

    void simulate_replays(int kernels, unsigned seed = 1) {
        std::filesystem::remove_all(dir_ / "in");
        simulate({{"seed", seed}, {"graphs.kinds", "captured"}, {"graphs.kernels", kernels}, {"graphs.replays", 1000}});
    }

    TempDir dir_;
    Report report_;
};

INSTANTIATE_TEST_SUITE_P(OnBothChips, Hwts, testing::Values("310P", "910A"),
                         [](const auto& test) { return test.param; });

TEST_P(Hwts, OpSummaryHasTheHeaderOfARealTable) {
    const auto profiles = folder_in("NPUPIPE_TEST_PROFILES");
    if (!profiles) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    simulate({});
    run(writing(reading(dir_ / "in"), dir_ / "out"));
    const std::string real = read_file(*profiles / "excerpts/310p/op_summary_20261014165717.csv");
    const std::string own = read_file(dir_ / "out/op_summary.csv");
    EXPECT_EQ(own.substr(0, own.find('\n')), real.substr(0, real.find_first_of("\r\n")));
    EXPECT_THAT(read_file(dir_ / "out/operators.csv"), HasSubstr("vec"));
}

TEST_P(Hwts, EachKernelGetsItsOwnCountersAcrossWrapsAndReplays) {
    simulate({{"first_task_id", 65'000}, {"graphs.kinds", "captured"}, {"graphs.kernels", 4}, {"stream_reuse", 0.5}});
    const Tally tally = count_counters();
    EXPECT_GT(tally.kernels, 3000);
    EXPECT_EQ(tally.right, tally.kernels);
    EXPECT_EQ(tally.wrong, 0);
    EXPECT_EQ(report_.lost, Reasons{});
}

TEST_P(Hwts, AControlTaskDoesNotTakeTheRecordOfTheNextGraph) {
    simulate({{"seed", 163},
              {"layers", 1},
              {"extras", std::vector<std::string>{"steps", "marks"}},
              {"graphs.kinds", std::vector<std::string>{"captured", "engine"}},
              {"graphs.kernels", 4},
              {"graphs.replays", 50}},
             15'000);
    const Tally tally = count_counters();
    EXPECT_EQ(tally.right, tally.kernels);
    EXPECT_EQ(report_.lost, Reasons{});
}

TEST_P(Hwts, LostRecordsDoNotShiftTheCountersOfLaterReplays) {
    simulate({{"graphs.kinds", "captured"},
              {"graphs.replays", 50},
              {"faults.channels", std::vector<std::string>{"pmu", "soc_log"}},
              {"faults.drop", 0.01}});
    const Tally tally = count_counters();
    EXPECT_GT(tally.right, tally.kernels * 97 / 100);
    EXPECT_EQ(tally.wrong, 0);
    EXPECT_FALSE(report_.complete());
}

TEST_P(Hwts, CountersFindTheirTasksAgainAfterALossThatTheLogDoesNotShow) {
    simulate({});
    lose<wire::HwtsLog>(2000, 640);
    const Tally tally = count_counters();
    EXPECT_GT(tally.right + 100, tally.kernels);
    EXPECT_EQ(tally.wrong, 0);
    EXPECT_FALSE(report_.complete());
}

TEST_P(Hwts, AfterALossOfMoreThanAReplayTheCountersAreUnknown) {
    simulate_replays(100);
    lose<wire::HwtsPmu>(2000, 160);
    const Tally tally = count_counters();
    EXPECT_EQ(tally.wrong, 0);
    EXPECT_GE(tally.right, 2000);
    EXPECT_GT(report_.lost.at("counters_ambiguous"), 0);
}

TEST_P(Hwts, ALossOfLessThanAReplayCostsOnlyItsOwnCounters) {
    simulate_replays(100);
    lose<wire::HwtsPmu>(2000, 48);
    const Tally tally = count_counters();
    EXPECT_EQ(tally.wrong, 0);
    EXPECT_EQ(tally.right + 48, tally.kernels);
}

TEST_P(Hwts, ALossOfWholeReplaysIsFoundByWhatIsLeftAtTheEnd) {
    simulate_replays(7);
    lose<wire::HwtsPmu>(1000, std::size_t{16} * 3 * 5 * 7);  // however many of its kernels use the cores
    EXPECT_EQ(count_counters().wrong, 0);
    EXPECT_GT(report_.lost.at("counters_ambiguous"), 0);
}

TEST_P(Hwts, AFileThatIsCutShortKeepsTheCountersThatItHas) {
    simulate_replays(100);
    lose<wire::HwtsPmu>(3001, 10'000);
    const Tally tally = count_counters();
    EXPECT_EQ(tally.wrong, 0);
    EXPECT_EQ(tally.right, 3001);
}

TEST_P(Hwts, BetweenLossesThatCancelTheCountersAreUnknown) {
    simulate_replays(100);
    lose<wire::HwtsPmu>(1000, 130);
    lose<wire::HwtsLog>(6000, 64);
    const Tally tally = count_counters();
    EXPECT_EQ(tally.wrong, 0);
    EXPECT_GE(tally.right, 1000);
    EXPECT_GT(report_.lost.at("counters_ambiguous"), 1000);
}

TEST_P(Hwts, NoBurstOfLossGivesAKernelTheCountersOfAnotherReplay) {
    for (unsigned seed = 1; seed <= 50; ++seed) {
        std::mt19937 random{seed};
        simulate_replays(std::array{7, 23, 150, 411}[random() % 4], seed);
        const std::size_t first = random() % 2500;
        // The rolling counter does not show a loss of whole buffers.
        const std::size_t count = random() % 2 == 0 ? 16 * (1 + random() % 20) : 1 + random() % 300;
        if (seed % 2 == 0) {
            lose<wire::HwtsPmu>(first, count);
        } else {
            lose<wire::HwtsLog>(2 * first, count);
        }
        EXPECT_EQ(count_counters().wrong, 0) << "seed " << seed;
    }
}

TEST_P(Hwts, ACopyThatTheSchedulerRunsExplainsIdleTime) {
    simulate({{"gaps.causes", "copy"}});
    run(writing(reading(dir_ / "in"), dir_ / "out"));
    EXPECT_THAT(read_file(dir_ / "out/task_time.csv"), HasSubstr(",MemcopyAsync,other,"));
    EXPECT_EQ(read_csv(dir_ / "out/idle_causes.csv").at(0).at("Cause"), "copy");
}

TEST_P(Hwts, AControlTaskThatIsNotInTheLogIsNoLoss) {
    simulate({});
    thin<wire::HwtsLog>([](std::size_t /*index*/, const wire::HwtsLog& record) { return record.stream == 0; }, true);
    count_counters();
    EXPECT_EQ(report_.tasks, 6000 - 2);
    EXPECT_EQ(report_.lost, Reasons{});
}

TEST(LaunchDetails, GiveTheSizeOfEachCopyAndTheAttributesOfOperators) {
    std::size_t copies = 0;
    std::size_t products = 0;
    const auto check = [&](Batch<Task> tasks) {
        for (const Task task : tasks) {
            const npupipe_task& raw = task.raw();
            const bool is_copy = task.type() == "MEMCPY_ASYNC";
            const bool is_product = to_string_view(raw.op_type) == "MatMulV2";
            copies += is_copy ? 1 : 0;
            products += is_product ? 1 : 0;
            EXPECT_EQ(raw.copy_bytes, is_copy ? 3 << 19 : 0);
            EXPECT_EQ(to_string_view(raw.copy_direction), is_copy ? "host to device" : "");
            EXPECT_EQ(to_string_view(raw.attributes), is_product ? "transpose_x1:false|transpose_x2:true" : "");
        }
    };
    const Settings scenario{{"tasks", 500}, {"runtime_spans", true}, {"extras", "attributes"}};
    EXPECT_EQ(run(simulating(scenario).add_sink("check", check, {"ops"})).report.lost, Reasons{});
    EXPECT_GT(copies, 10);
    EXPECT_GT(products, 50);
}

}  // namespace
}  // namespace npupipe::test
