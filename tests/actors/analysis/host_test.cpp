// The registry of analyses, and the stage that puts tasks in order for them.
#include <gmock/gmock.h>

#include <filesystem>
#include <random>

#include "actors/analysis/hosted.hpp"

namespace npupipe::actors {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::Not;

std::vector<std::string> names_of_tables(Hosted& run) {
    std::vector<std::string> names;
    for (const npupipe_table& table : run.tables()) names.emplace_back(core::view(table.name));
    return names;
}

TEST(Registry, HoldsEachFileOfTheFolderUnderItsName) {
    std::vector<std::string> files;
    for (const auto& file : std::filesystem::directory_iterator{NPUPIPE_SOURCE_DIR "/actors/analysis/analyses"}) {
        files.push_back(file.path().stem());
    }
    std::vector<std::string> names;
    for (const AnalysisType& type : analysis_types()) {
        EXPECT_THAT(names, IsSupersetOf(std::vector<std::string>(
                               type.uses.begin(),
                               std::string_view{type.name} == "findings" ? type.uses.begin() : type.uses.end())))
            << type.name << " reads what an analysis adds to each task, so it must come after that one";
        names.emplace_back(type.name);
    }
    EXPECT_THAT(names, testing::UnorderedElementsAreArray(files));
}

TEST(Registry, SeesEachAnalysisWriteExactlyTheTablesThatItDeclares) {
    for (const AnalysisType& type : analysis_types()) {
        Hosted run{std::vector{type}, NPUPIPE_CAPTURE_TORCH};
        std::vector<std::string> declared;
        declared.reserve(type.tables.size());
        for (const TableType& table : type.tables) declared.emplace_back(table.name);
        std::erase(declared, "kernel_labels");  // only an option gives it
        EXPECT_THAT(names_of_tables(run), testing::UnorderedElementsAreArray(declared));
    }
}

TEST(Registry, RunsTheVendorsAnalysesTheChosenOnesAndThoseThatTheyUse) {
    Hosted none{"none"};
    EXPECT_THAT(names_of_tables(none), IsSupersetOf({"op_statistic", "step_trace_time"}));
    for (const char* table : {"findings", "device_time", "operators"})
        EXPECT_THAT(names_of_tables(none), Not(Contains(table)));

    Hosted steps{"steps"};
    EXPECT_THAT(names_of_tables(steps), IsSupersetOf({"op_statistic", "steps", "idle_causes"}));
    EXPECT_THAT(names_of_tables(steps), Not(Contains("findings")));
}

TEST(DeviceTime, EqualsACountOfEachMicrosecondInAnyOrderOfTasks) {
    std::mt19937 random{1};
    for (int trial = 0; trial < 50; ++trial) {
        Hosted run{"device_time"};
        const npupipe_communication collective{.name = run.names.intern("hcom_allReduce_")};
        std::array<unsigned, 300> doing{};  // a bit for computing, and one for communicating
        std::int64_t first = INT64_MAX;
        std::int64_t last = 0;
        for (int i = 0; i < 20; ++i) {
            const auto start = static_cast<std::int64_t>(random() % 270);
            const auto end = static_cast<std::int64_t>(start + random() % 30);
            const auto bits = static_cast<unsigned>(random() % 3);
            npupipe_task task = run.kernel("Add", start, end);
            if (bits == 0) task.flags = NPUPIPE_TASK_PRIMARY;
            if (bits == 2) task.flags = NPUPIPE_TASK_COLLECTIVE | NPUPIPE_TASK_OPERATOR;
            if (bits == 2) task.communication = &collective;
            run.add(task);
            for (std::int64_t us = start; us < end; ++us) doing[us] |= bits;
            first = std::min(first, start);
            last = std::max(last, end);
        }
        const auto ns = [&](unsigned bits) {
            return 1000 * std::count(doing.begin() + first, doing.begin() + last, bits);
        };
        EXPECT_THAT(run.integers("device_time", "idle_ns"), ElementsAre(ns(0)));
        EXPECT_THAT(run.integers("device_time", "computing_ns"), ElementsAre(ns(1) + ns(3)));
        EXPECT_THAT(run.integers("device_time", "overlapped_ns"), ElementsAre(ns(3)));
        EXPECT_THAT(run.integers("step_trace_time", "communication_not_overlapped_ns"), ElementsAre(ns(2)));
    }
}

TEST(TaskOrder, PlacesACollectiveThatEndsAfterThousandsOfKernels) {
    Hosted run{"device_time"};
    run.add(run.kernel("Short", 2, 3));
    run.add(run.kernel("Long", 1, 4));
    for (std::int64_t us = 10; us < 20'010; us += 2) run.add(run.kernel("Add", us, us + 1));
    const npupipe_communication facts{.name = run.names.intern("hcom_allReduce_")};
    npupipe_task collective = run.kernel("hcom_allReduce__1", 10, 20'010);
    collective.flags = NPUPIPE_TASK_COLLECTIVE | NPUPIPE_TASK_OPERATOR;
    collective.communication = &facts;
    run.add(collective);
    EXPECT_THAT(run.integers("step_trace_time", "communication_not_overlapped_ns"), ElementsAre(10'000'000));
    EXPECT_THAT(run.integers("device_time", "idle_ns"), ElementsAre(6000));
}

}  // namespace
}  // namespace npupipe::actors
