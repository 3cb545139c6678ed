// Which files make a profile, and what the lesser ones add.
#include <fmt/format.h>

#include "forms/find.hpp"
#include "imports/imported.hpp"

namespace npupipe::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string one_kernel(std::string_view start) {
    return fmt::format("Op Name,Task Start Time(us),Task Duration(us)\nAdd,{},2.5\n", start);
}
const std::string one_event =
    R"([{"ph": "X", "name": "Add", "ts": "10.5", "dur": 2.5, "args": {"Task Type": "AI_CORE"}}])";

std::vector<std::string> described(const std::filesystem::path& folder) {
    std::vector<std::string> descriptions;
    for (const imports::FoundProfile& profile : imports::find_in_folder(folder).profiles) {
        descriptions.push_back(profile.description);
        EXPECT_EQ(imports::profile_at(profile.path).files, profile.files);
    }
    return descriptions;
}

TEST(FindingProfiles, JoinsATraceWithItsTableAndFindsTheRank) {
    const TempDir dir;
    const std::filesystem::path run = dir / "w_ascend_pt";
    write_file(run / "ASCEND_PROFILER_OUTPUT/kernel_details.csv", one_kernel("10.5"));
    write_file(run / "ASCEND_PROFILER_OUTPUT/._kernel_details.csv", one_kernel("99.5"));
    write_file(run / "ASCEND_PROFILER_OUTPUT/trace_view.json", one_event);
    write_file(run / "PROF_1/mindstudio_profiler_output/op_summary_20260101000000.csv", one_kernel("10.5"));
    write_file(run / "profiler_info_6.json", R"({"config": {"common_config": {}}, "rank_id": "6"})");
    for (const std::filesystem::path& folder :
         {run, run / "ASCEND_PROFILER_OUTPUT", run / "ASCEND_PROFILER_OUTPUT/."}) {
        EXPECT_THAT(described(folder), ElementsAre("trace_view.json joined with kernel_details.csv"));
        EXPECT_EQ(imports::profile_at(folder).rank, 6U);
        EXPECT_EQ(imports::profile_at(folder).folder, run);
    }
    EXPECT_THAT(imports::find_in_folder(run).searched, ElementsAre(run / "ASCEND_PROFILER_OUTPUT", run / "PROF_1"));
    EXPECT_EQ(imports::profile_at(run / "ASCEND_PROFILER_OUTPUT/kernel_details.csv").description, "kernel_details.csv");
}

TEST(FindingProfiles, TakesTheAnalysisOfAClusterForNoRank) {
    const TempDir dir;
    write_file(dir / "steps.csv", "Step,Type,Index,Computing,Communication,Free\n2,rank,0,5,6,7\n2,rank,1,5,6,7\n");
    write_file(dir / "cluster_communication.json",
               R"({"g": {"step2": {"op": {"0": {"Communication Time Info": {}}}}}})");
    EXPECT_THAT(described(dir.path()), IsEmpty());
    EXPECT_THAT(error_of(dir / "steps.csv"), HasSubstr("msprof-analyze"));
}

TEST(FindingProfiles, NamesArchivesAndProfilesThatAreNotRead) {
    EXPECT_THAT(error_of_text("Rar!\x1A\x07\x01"), HasSubstr("Unpack it"));
    EXPECT_THAT(error_of_text(R"({"rocprofiler-sdk-tool": []})"), HasSubstr("the output of rocprof"));
}

TEST(FindingProfiles, TakesTheLatestExportOfACaptureWithAllItsSlices) {
    const TempDir dir;
    write_file(dir / "op_summary_20250101000000.csv", one_kernel("1000.5"));
    for (int slice = 0; slice < 12; ++slice) {
        write_file(dir / fmt::format("op_summary_slice_{}_202601010000{:02}.csv", slice, slice / 2),
                   one_kernel(fmt::format("{}.25", 1000 + 10 * slice)));
    }
    EXPECT_THAT(described(dir.path()), ElementsAre("op_summary_slice_0_20260101000000.csv and 11 more slice(s)"));
    EXPECT_EQ(import_profile(dir / "op_summary_slice_7_20260101000003.csv").tasks.size(), 12U);
    EXPECT_EQ(import_profile(dir / "op_summary_20250101000000.csv").tasks.size(), 1U);

    std::filesystem::remove(dir / "op_summary_slice_4_20260101000002.csv");
    EXPECT_EQ(import_profile(dir.path()).report.lost, (Reasons{{"slice_missing", 1}}));
}

TEST(FindingProfiles, KeepsDifferentRunsApart) {
    const TempDir dir;
    write_file(dir / "a_op_summary.csv", one_kernel("10.5"));
    write_file(dir / "a_trace_view.json", one_event);
    write_file(dir / "b.txt", one_kernel("10.5"));
    write_file(dir / "op_summary_20260101000000.csv", one_kernel("5000.5"));
    write_file(dir / "op_summary_20260102000000.csv", one_kernel("9000.5"));
    EXPECT_THAT(described(dir.path()), ElementsAre("op_summary_20260101000000.csv", "op_summary_20260102000000.csv",
                                                   "a_trace_view.json joined with a_op_summary.csv", "b.txt"));
    EXPECT_THAT(error_of(dir.path()), HasSubstr("holds 4 profiles"));
}

TEST(FindingProfiles, NamesWhatItDoesNotRead) {
    EXPECT_THAT(error_of_text("Op Name,Op Type,Task Duration(us),Current Freq\nadd,vector,2.5,1800\n"),
                HasSubstr("the output of `msprof op`"));
    EXPECT_THAT(error_of_text("block_id,sub_block_id,aic_time(us)\n0,vector0,NA\n"),
                HasSubstr("the output of `msprof op`"));
    EXPECT_THAT(error_of_text("Device_id,OP Type,Core Type,Count,Total Time(us)\n"), HasSubstr("op_statistic.csv"));
    EXPECT_THAT(error_of_text(R"({"traceEvents": [{"ph": "X", "ts": 1}]})"), HasSubstr("neither msprof nor PyTorch"));
    const TempDir dir;
    const imports::Found found = imports::find_in_file(write_file(dir / "notes.txt", "Monday, Tuesday\n"));
    EXPECT_THAT(found.profiles, IsEmpty());
    EXPECT_THAT(found.unread, IsEmpty());
}

const std::string listed_collective = R"x({"step13": {"collective": {
    "hcom_allReduce__764_3_1@39764": {"Communication Time Info": {"Start Timestamp(us)": 1764246877227008.801, "Elapse Time(ms)": 0.05},
                                      "Communication Bandwidth Info": {"HCCS": {"Size Distribution": {"8.3": [1, 0.4]}}}},
    "Total Op Info": {"Communication Time Info": {"Elapse Time(ms)": 0.05}}}}})x";

TEST(RankWithoutKernels, GivesItsTotalsAndCollectives) {
    const TempDir dir;
    write_file(dir / "communication.json", listed_collective);
    write_file(dir / "step_trace_time.csv",
               "Device_id,Step,Computing,Communication(Not "
               "Overlapped),Overlapped,Communication,Free\n5,13,230903.7200000004,40,10,50,7\n");
    const Imported seen = import_profile(dir.path());
    EXPECT_TRUE(seen.says(NPUPIPE_CAPTURE_NO_TASKS));
    ASSERT_EQ(seen.tasks.size(), 1U);
    EXPECT_EQ(seen.tasks[0].raw.start_ns, 1'764'246'877'227'008'801);
    EXPECT_EQ(seen.tasks[0].duration_ns(), 50'000);
    EXPECT_THAT((std::array{seen.tasks[0].raw.device, seen.tasks[0].step}), ElementsAre(5, 13));
    EXPECT_EQ(seen.tasks[0].group, "39764");
    EXPECT_EQ(seen.sum("step_trace_time", "computing_ns"), 230'903'720);
    EXPECT_EQ(seen.sum("step_trace_time", "overlapped_ns"), 10'000);
}

TEST(RankWithKernels, NamesItsGroupsAsOneWithoutDoes) {
    const TempDir dir;
    write_file(dir / "communication.json", listed_collective);
    write_file(dir / "kernel_details.csv",
               "Name,Start Time(us),Duration(us)\nhcom_allReduce__764_3_1,1764246877227008.801,50\n");
    EXPECT_EQ(import_profile(dir.path()).tasks.at(0).group, "39764");
}

TEST(MemoryTables, AreReadInTheUnitsOfTheirHeaders) {
    const TempDir dir;
    write_file(dir / "memory_record.csv",
               "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),Device Type\n"
               "PTA,20.5\t,1.5,4,NPU:3\nAPP,10.5\t,,8,NPU:3\nPTA,30.5\t,99,99,CPU\n");
    write_file(dir / "npu_module_mem.csv",
               "Device_id,Component,Timestamp(us),Total Reserved(KB),Device\n3,HCCL,10.5\t,7,NPU:3\n");
    write_file(dir / "operator_memory.csv",
               "Name,Size(KB),Allocation Time(us),Release Time(us),Duration(us),Device Type\n"
               "aten::empty,32.5,20.5\t,25.5\t,5,NPU:3\n");
    write_file(dir / "kernel_details.csv", one_kernel("10.5"));
    const Imported seen = import_profile(dir.path());
    EXPECT_EQ(seen.sum("memory_record", "total_reserved_kb"), 12 * 1024);
    EXPECT_EQ(seen.tables.at("memory_record").at(0)["total_allocated_kb"], "");
    EXPECT_EQ(seen.sum("npu_module_mem", "total_reserved_kb"), 7);
    EXPECT_EQ(seen.sum("operator_memory", "size_kb"), 32.5);
    EXPECT_EQ(seen.sum("operator_memory", "duration_ns"), 5000);
    EXPECT_THAT(seen.devices, ElementsAre(3));
}

}  // namespace
}  // namespace npupipe::test
