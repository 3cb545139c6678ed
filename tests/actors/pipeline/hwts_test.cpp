// 310P and 910A: their columns, the counters that have no time, and the tasks that their log lacks.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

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

    void simulate(Settings scenario) {
        scenario.insert(scenario.end(), {{"chip", GetParam()}, {"tasks", 6000}, {"save", dir_ / "in"}});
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

    /// Removes the log's records for which `drop(index, record)` holds, and numbers the rest as if none were missing.
    template <class Drop>
    void thin_log(Drop drop) {
        for (const std::filesystem::path& file : std::filesystem::recursive_directory_iterator{dir_ / "in"}) {
            if (file.filename() != "hwts.data.0.slice_0") continue;
            const std::string whole = read_file(file);
            std::string kept;
            for (std::size_t i = 0; i < whole.size() / sizeof(wire::HwtsLog); ++i) {
                auto record =
                    wire::read<wire::HwtsLog>(std::as_bytes(std::span{whole}).data() + i * sizeof(wire::HwtsLog));
                if (drop(i, record)) continue;
                record.header.bits =
                    static_cast<std::uint8_t>(record.header.function() | kept.size() / sizeof record << 4U);
                kept.append(reinterpret_cast<const char*>(&record), sizeof record);
            }
            write_file(file, kept);
            write_file(file.native() + ".done", "filesize:" + std::to_string(kept.size()) + "\n");
        }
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
    thin_log([](std::size_t index, const wire::HwtsLog& /*record*/) { return index >= 2000 && index < 2640; });
    const Tally tally = count_counters();
    EXPECT_GT(tally.right + 100, tally.kernels);
    EXPECT_EQ(tally.wrong, 0);
    EXPECT_FALSE(report_.complete());
}

TEST_P(Hwts, ACopyThatTheSchedulerRunsExplainsIdleTime) {
    simulate({{"gaps.causes", "copy"}});
    run(writing(reading(dir_ / "in"), dir_ / "out"));
    EXPECT_THAT(read_file(dir_ / "out/task_time.csv"), HasSubstr(",MemcopyAsync,other,"));
    EXPECT_EQ(read_csv(dir_ / "out/idle_causes.csv").at(0).at("Cause"), "copy");
}

TEST_P(Hwts, AControlTaskThatIsNotInTheLogIsNoLoss) {
    simulate({});
    thin_log([](std::size_t /*index*/, const wire::HwtsLog& record) { return record.stream == 0; });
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
