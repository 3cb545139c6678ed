// How the profiler was set up, by torch_npu's profiler_info.json and msprof's sample.json.
#include <gtest/gtest.h>

#include "capture/folder.hpp"
#include "support/files.hpp"

namespace npupipe::actors {
namespace {

TEST(ProfilerInfo, LeavesUnknownWhatTheFileDoesNotSay) {
    EXPECT_FALSE(read_profiler_info(R"({"config": )"));
    const ProfilerInfo info = read_profiler_info(R"({"rank_id": 3, "config": {"common_config": 7}})").value();
    EXPECT_FALSE(info.level || info.has_cpu_activity || info.has_schedule || info.records_shapes);
    EXPECT_EQ(info.metric_group, "");
}

TEST(ProfilerInfo, TakesAScheduleWithoutAttributesForNone) {
    for (const std::string schedule : {"{}", "null"}) {
        EXPECT_EQ(
            read_profiler_info(R"({"config": {"common_config": {"schedule": )" + schedule + "}}}").value().has_schedule,
            false);
    }
}

TEST(ProfilerInfo, ReadsRealFilesOfOldAndNewReleases) {
    const auto profiles = test::folder_in("NPUPIPE_TEST_PROFILES");
    if (!profiles) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    const auto read = [&](const char* file) { return read_profiler_info(test::read_file(*profiles / file)).value(); };
    const ProfilerInfo qwen = read("qwen-eager_ascend_pt/profiler_info.json");
    EXPECT_EQ(qwen.level, 0);
    EXPECT_EQ(qwen.has_cpu_activity, false);
    EXPECT_EQ(qwen.has_schedule, true);
    EXPECT_EQ(qwen.records_shapes, false);
    EXPECT_EQ(qwen.metric_group, "");
    const ProfilerInfo older = read("two-ranks-2023/test_rank_0/profiler_info_0.json");
    EXPECT_EQ(older.level, 1);
    EXPECT_EQ(older.has_cpu_activity, true);
    EXPECT_EQ(older.records_shapes, true);
    EXPECT_EQ(older.metric_group, "MemoryL0");
}

TEST(CaptureSettings, ComeFromSampleJsonAndFromTheFolderAround) {
    const auto captures = test::real_captures();
    if (!captures) GTEST_SKIP() << "NPUPIPE_TEST_DATA is not set";
    core::Names names;
    const ProfilerSettings alone = CaptureFolder{*captures / "910b-ascendc-div-level1/raw"}.info()->settings(names);
    EXPECT_EQ(alone.level, 1);
    EXPECT_EQ(core::view(alone.metric_group), "PipeUtilizationExct");
    EXPECT_FALSE(alone.has_cpu_activity || alone.has_schedule || alone.records_shapes);

    const test::TempDir dir;
    const std::filesystem::path original = *captures / "910_93-torch-qwen/raw";
    for (const std::filesystem::path& file : std::filesystem::recursive_directory_iterator{original}) {
        if (is_regular_file(file))
            test::write_file(dir / "a_ascend_pt" / file.lexically_relative(original), test::read_file(file));
    }
    test::write_file(dir / "a_ascend_pt/profiler_info_2.json",
                     R"({"config": {"common_config": {"activities": ["ProfilerActivity.NPU"]}}})");
    const ProfilerSettings inside = CaptureFolder{dir.path()}.info()->settings(names);
    EXPECT_EQ(inside.level, 0);
    EXPECT_EQ(inside.metric_group, nullptr);
    EXPECT_EQ(inside.has_cpu_activity, false);
}

}  // namespace
}  // namespace npupipe::actors
