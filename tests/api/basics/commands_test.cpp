// Export, merge and diff as functions of the library.
#include <gmock/gmock.h>
#include <npupipe/npupipe.hpp>

#include <thread>

#include "support/files.hpp"

namespace npupipe::test {
namespace {

class Commands : public testing::Test {
protected:
    Commands() {
        Pipeline pipeline{
            Config{}.add_source("npu", "device_sim", {{"ranks", 3}, {"tasks", 500}, {"save", dir / "job"}})};
        pipeline.start();
        pipeline.wait();
    }

    TempDir dir;
    ExportOptions options{.inputs = {dir / "job"}, .output = dir / "out"};
};

TEST_F(Commands, ReturnTheirResultsAndPrintNothing) {
    std::vector<std::size_t> told;
    options.on_profile = [&, caller = std::this_thread::get_id()](const ProfileResult&, std::size_t ended,
                                                                  std::size_t total) {
        EXPECT_EQ(std::this_thread::get_id(), caller);
        told.push_back(10 * ended + total);
    };
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const ExportResult exported = export_profiles(options);
    const MergeResult merged = merge({.inputs = {dir / "out"}, .output = dir / "merged", .trace = "0,2"});
    const Comparison compared = diff({.before = dir / "job/rank_1", .after = exported.profiles.at(1).output});
    EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");

    EXPECT_TRUE(exported.succeeded());
    EXPECT_THAT(told, testing::ElementsAre(13, 23, 33));
    EXPECT_GE(exported.profiles.at(2).report.tasks, 400);
    EXPECT_EQ(merged.traced_ranks, 2);
    EXPECT_EQ(read_file(dir / "merged/ranks.csv"), read_file(dir / "out/ranks.csv"));
    ASSERT_FALSE(compared.changes.empty());
    for (const OperatorChange& change : compared.changes) EXPECT_EQ(change.percent, 0);
    EXPECT_EQ(export_profiles(options).profiles.at(0).state, ProfileResult::State::unchanged);
}

TEST_F(Commands, ACancelledJobIsInterruptedAndNotMerged) {
    options.run.callbacks.is_cancelled = [] { return true; };
    const ExportResult result = export_profiles(options);
    EXPECT_TRUE(result.report.interrupted);
    EXPECT_FALSE(exists(dir / "out/ranks.csv"));
}

TEST_F(Commands, AnExceptionOfACallbackComesOutOfTheCallAndUnlocksTheFolder) {
    struct Mine {};
    options.run.callbacks.is_cancelled = []() -> bool { throw Mine{}; };
    EXPECT_THROW(export_profiles(options), Mine);
    options.inputs = {dir / "job/rank_0"};
    EXPECT_THROW(export_profiles(options), Mine);
    options.run.callbacks = {};
    EXPECT_TRUE(export_profiles(options).succeeded());
}

TEST_F(Commands, APipelineHoldsItsFolderUntilItsRunEnds) {
    const Config config = export_pipelines(options).at(0);
    Pipeline first{config};
    EXPECT_THROW(Pipeline{config}, StartError);
    first.start();
    first.wait();
    EXPECT_NO_THROW(Pipeline{config});
    EXPECT_THAT(read_file(std::filesystem::directory_iterator { dir / "out" } -> path() / "manifest.json"),
                testing::HasSubstr("op_summary.csv"));
}

TEST_F(Commands, AProfileKeepsItsIdentityUnderAnotherPath) {
    std::filesystem::copy(dir / "job/rank_1", dir / "elsewhere", std::filesystem::copy_options::recursive);
    const std::vector<ProfileInfo> found = find_profiles({dir / "job", dir / "elsewhere"});
    ASSERT_EQ(found.size(), 4);
    EXPECT_EQ(found[1].identity, found[3].identity);
    EXPECT_NE(found[1].identity, found[2].identity);
}

}  // namespace
}  // namespace npupipe::test
