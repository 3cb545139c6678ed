// Communication that the AI CPU drives, MC2 operators, and collectives on the vector cores.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "standard_run.hpp"
#include "support/files.hpp"
#include "support/ledger.hpp"
#include "wire/ai_cpu_records.hpp"

namespace npupipe::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// A run of a collective, and its tasks by plane, with "*" for a master task.
struct DrivenRun {
    std::string name;
    std::string group;
    bool is_listed = false;
    bool has_retried = false;
    std::map<std::uint32_t, std::vector<std::string>> planes;
    std::uint64_t bytes = 0;
};

class Driven : public testing::Test {
protected:
    void simulate(Settings scenario) {
        scenario.insert(scenario.end(), {{"tasks", 3000}, {"extras", "communication"}, {"save", dir_ / "in"}});
        run(simulating(scenario));
    }

    /// The runs in order of launch.
    std::vector<DrivenRun> read() {
        std::map<std::uint64_t, DrivenRun> by_call;
        const auto keep = [&](Batch<Task> tasks) {
            for (const Task task : tasks) {
                const npupipe_communication* facts = task.raw().communication;
                if (facts == nullptr) continue;
                DrivenRun& each = by_call[task.raw().correlation_id];
                if (task.has(NPUPIPE_TASK_COLLECTIVE)) {
                    each.name = task.op_name();
                    each.group = to_string_view(facts->group);
                    each.is_listed = task.has(NPUPIPE_TASK_OPERATOR);
                    each.has_retried = facts->retry != 0;
                } else {
                    const std::string name{to_string_view(facts->name)};
                    each.planes[facts->plane].push_back(facts->is_master != 0 ? name + "*" : name);
                    each.bytes += facts->bytes;
                }
            }
        };
        report_ = run(writing(reading(dir_ / "in"), dir_ / "out").add_sink("runs", keep, {"ops"})).report;
        EXPECT_EQ(report_.lost, Reasons{});
        EXPECT_TRUE(balances(report_));
        std::vector<DrivenRun> runs;
        runs.reserve(by_call.size());
        for (auto& [call, each] : by_call) runs.push_back(std::move(each));
        return runs;
    }

    std::vector<std::filesystem::path> files_named(std::string_view part) const {
        std::vector<std::filesystem::path> files;
        for (const std::filesystem::path& file : std::filesystem::recursive_directory_iterator{dir_ / "in"}) {
            if (file.filename().native().find(part) != std::string::npos) files.push_back(file);
        }
        return files;
    }

    static void expect_all_reduces(const std::vector<DrivenRun>& runs) {
        ASSERT_GT(runs.size(), 50);
        for (std::size_t i = 0; i < runs.size(); i += 3) {
            const DrivenRun& each = runs[i];
            EXPECT_EQ(each.name, "hcom_allReduce__483_" + std::to_string(i) + "_1");
            ASSERT_EQ(each.planes.size(), 3) << each.name;
            EXPECT_THAT(each.planes.at(0), ElementsAre("Notify_Record*", "Notify_Wait*"));
            EXPECT_THAT(each.planes.at(1),
                        ElementsAre("Notify_Wait", "Notify_Record*", "Notify_Wait*", "Notify_Record*", "Reduce_Inline*",
                                    "Notify_Wait*", "Notify_Record*"));
            EXPECT_THAT(each.planes.at(2), ElementsAre("Notify_Wait", "Reduce_Inline", "Notify_Record"));
            EXPECT_EQ(each.bytes, 2 << 20);
        }
    }

    TempDir dir_;
    Report report_;
};

TEST_F(Driven, TasksAreFurtherPlanesOfTheHostsCollectiveAcrossAWrapOfTheirIds) {
    simulate({{"collectives", "ai_cpu"}, {"first_task_id", 65'400}});
    expect_all_reduces(read());
    EXPECT_THAT(read_file(dir_ / "out/idle_causes.csv"), Not(HasSubstr("unknown")));
    EXPECT_THAT(read_file(dir_ / "out/collective_bandwidth.csv"), HasSubstr("HCCS"));
}

TEST_F(Driven, TasksNeedNoAnnouncementOfTheirStreamsAtLevel1) {
    simulate({{"collectives", "ai_cpu"}});
    for (const auto& file : files_named("mc2_comm_info")) std::filesystem::remove(file);
    expect_all_reduces(read());
}

TEST_F(Driven, TasksAreNoLossWithoutTheAiCpusRecords) {
    simulate({{"collectives", "ai_cpu"}});
    for (const auto& file : files_named("aicpu.data")) std::filesystem::remove(file);
    const std::vector<DrivenRun> runs = read();
    ASSERT_GT(runs.size(), 50);
    for (const DrivenRun& each : runs) EXPECT_EQ(each.planes.size(), 1) << each.name;
}

TEST_F(Driven, ARetryIsKnownOnlyToTheAiCpu) {
    simulate({{"collectives", "ai_cpu"}});
    for (const auto& file : files_named("aicpu.data")) {
        if (file.extension() != ".slice_0") continue;
        std::string bytes = read_file(file);
        int seen = 0;
        for (std::size_t at = 0; at < bytes.size(); at += sizeof(wire::AiCpuCollective)) {
            const bool is_it = bytes[at + offsetof(wire::Header, type)] == wire::ai_cpu_type::collective;
            if (is_it && seen++ == 4) bytes[at + offsetof(wire::AiCpuCollective, flags)] = 2;
        }
        write_file(file, bytes);
    }
    const std::vector<DrivenRun> runs = read();
    for (std::size_t i = 0; i < runs.size(); ++i) EXPECT_EQ(runs[i].has_retried, i == 4) << runs[i].name;
}

TEST_F(Driven, AnMc2OperatorCommunicatesInARunThatOpSummaryDoesNotList) {
    simulate({{"mc2", true}});
    std::size_t count = 0;
    for (const DrivenRun& each : read()) {
        if (each.is_listed) continue;
        EXPECT_EQ(each.name, "MatmulAllReduceMc2AicpuKernel_368_" + std::to_string(count++) + "_1");
        EXPECT_EQ(each.group, "group_name_tp Aicpu");
        EXPECT_EQ(each.planes.at(0).size(), 7);
        EXPECT_THAT(each.planes.at(1), ElementsAre("Notify_Wait", "Reduce_Inline", "Notify_Record"));
    }
    EXPECT_GT(count, 20);
    EXPECT_THAT(read_file(dir_ / "out/communication_statistic.csv"), Not(HasSubstr("Mc2")));
    const std::string phases = read_file(dir_ / "out/mc2_phases.csv");
    EXPECT_EQ(std::count(phases.begin(), phases.end(), '\n'), 1 + 8 * count);
}

TEST_F(Driven, ACollectiveOnTheVectorCoresIsOneKernel) {
    simulate({{"collectives", "vector_cores"}, {"devices", 2}});
    std::size_t count = 0;
    for (const DrivenRun& each : read()) {
        if (each.name.starts_with("hcom_receive")) continue;
        ++count;
        EXPECT_THAT(each.planes.at(0), ElementsAre("AivKernel*"));
    }
    EXPECT_GT(count, 40);
}

}  // namespace
}  // namespace npupipe::test
