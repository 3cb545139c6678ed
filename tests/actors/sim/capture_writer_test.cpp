// The files of a simulated capture.
#include "sim/capture_writer.hpp"

#include <gmock/gmock.h>

#include "actors/sim/recording.hpp"
#include "support/files.hpp"

namespace npupipe::sim {
namespace {

namespace fs = std::filesystem;
using test::read_file;
using testing::HasSubstr;
using testing::ThrowsMessage;

fs::path write_capture(const fs::path& dir, const Scenario& scenario) {
    CaptureWriter writer{dir, scenario};
    Simulator simulator{scenario, writer, &writer};
    while (simulator.advance()) {
    }
    writer.finish(simulator.killed());
    return writer.capture();
}

/// Each must have a marker that gives its size.
std::vector<std::string> read_slices(const fs::path& stem) {
    std::vector<std::string> slices;
    for (;;) {
        const std::string path = stem.string() + ".slice_" + std::to_string(slices.size());
        if (!fs::exists(path)) return slices;
        slices.push_back(read_file(path));
        EXPECT_THAT(read_file(path + ".done"), HasSubstr("filesize:" + std::to_string(slices.back().size()) + '\n'));
    }
}

TEST(CaptureWriter, StoresEveryByteInSlicesThatOnlyADeviceCutsInsideARecord) {
    const test::TempDir dir;
    const Scenario scenario{.tasks = 15'000, .faults = {.split_reads = true}};
    const fs::path capture = write_capture(dir / "模拟 run", scenario);
    const Recording expected{scenario};
    for (const auto& [path, text] : expected.metadata) EXPECT_EQ(read_file(capture / path), text);
    for (const auto& [channel, bytes] : expected.data) {
        std::string joined;
        for (const std::string& slice : read_slices(capture / wire::path_of(channel))) joined += slice;
        EXPECT_TRUE(joined == bytes) << wire::path_of(channel);
    }
    const std::size_t host_slice = read_slices(capture / "host/data/aging.additional.tensor_info").at(0).size();
    EXPECT_NEAR(static_cast<double>(host_slice), 2 << 20, 4096);
    EXPECT_EQ(host_slice % 256, 0);
    EXPECT_NE(read_slices(capture / "device_0/data/stars_soc.data.0").at(0).size() % 64, 0);
}

TEST(CaptureWriter, SpellsTheTruthAsTheVendorDoesAndNamesItOnlyWhenFinished) {
    const test::TempDir dir;
    CaptureWriter writer{dir.path(), {}};
    writer.on_task({0, 47, 3025, "GatherV2", "KERNEL_AIVEC", "", 1780496172764284270, 1780496172764294050});
    writer.on_task({.device = 3, .kernel_type = "AI_CPU", .start_ns = 1005, .end_ns = 1005, .is_xpu = true});
    EXPECT_FALSE(fs::exists(dir / "truth.csv"));
    writer.finish(false);
    const std::string header =
        "Device_id,kernel_name,kernel_type,stream_id,task_id,task_time(us),task_start(us),task_stop(us)\n";
    EXPECT_EQ(read_file(dir / "truth.csv"),
              header + "0,GatherV2,KERNEL_AIVEC,47,3025,9.780,1780496172764284.270\t,1780496172764294.050\t\n");
    EXPECT_EQ(read_file(dir / "xpu_truth.csv"), header + "3,N/A,AI_CPU,0,0,0.000,1.005\t,1.005\t\n");
}

TEST(CaptureWriter, LeavesAKilledRunUnfinished) {
    const test::TempDir dir;
    const fs::path capture = write_capture(dir.path(), {.faults = {.kill_after = 100}});
    EXPECT_GT(fs::file_size(capture / "device_0/data/stars_soc.data.0.slice_0"), 100 * 128);
    for (const char* absent : {"device_0/data/stars_soc.data.0.slice_0.done", "host/end_info",
                               "host/data/unaging.additional.hash_dic.slice_0"}) {
        EXPECT_FALSE(fs::exists(capture / absent)) << absent;
    }
    EXPECT_TRUE(fs::exists(dir / "truth.csv"));
}

TEST(CaptureWriter, ReplacesItsOwnEarlierCapture) {
    const test::TempDir dir;
    write_capture(dir.path(), {.tasks = 200, .devices = 2, .xpu = true});
    const fs::path capture = write_capture(dir.path(), {.tasks = 10});
    EXPECT_TRUE(fs::exists(capture / "device_0"));
    EXPECT_FALSE(fs::exists(capture / "device_1"));
    EXPECT_FALSE(fs::exists(dir / "xpu_truth.csv"));
}

TEST(CaptureWriter, ReplacesItsOwnFilesOfTorchNpusButKeepsAUsersSettings) {
    const test::TempDir dir;
    write_capture(dir.path(), {.tasks = 200, .level = 0, .extras = "torch", .torch = {.records = "memory|stacks|gc"}});
    EXPECT_THAT(read_file(dir / "profiler_info.json"), HasSubstr(R"("_profiler_level": "Level0")"));
    EXPECT_EQ(std::distance(fs::directory_iterator{dir / "FRAMEWORK"}, {}), 6);

    test::write_file(dir / "profiler_info.json", "{}");
    write_capture(dir.path(), {.tasks = 200, .extras = "torch"});
    EXPECT_EQ(read_file(dir / "profiler_info.json"), "{}");
    EXPECT_EQ(std::distance(fs::directory_iterator{dir / "FRAMEWORK"}, {}), 2);

    write_capture(dir.path(), {.tasks = 200});
    EXPECT_FALSE(fs::exists(dir / "FRAMEWORK") || fs::exists(dir / "profiler_metadata.json"));
}

TEST(CaptureWriter, RefusesAFolderWithAnyOtherCaptureEvenUnderItsOwnName) {
    for (const std::string name :
         {"PROF_000001_20250401202350221_JRAHHAQOCMBJBHFA", "PROF_000001_20260101000000000_SIMULATEDCAPTURE"}) {
        const test::TempDir dir;
        const fs::path info = test::write_file(dir / name / "host/info.json", R"({"pid_name":"python"})");
        EXPECT_THAT([&] { write_capture(dir.path(), {}); }, ThrowsMessage<std::runtime_error>(HasSubstr(name)));
        EXPECT_TRUE(fs::exists(info));
    }
}

TEST(CaptureWriter, LeavesAUsersFileWithTheNameOfItsTruthAndAllElseAlone) {
    for (const std::string name : {"truth.csv", "xpu_truth.csv", "truth.csv.partial"}) {
        const test::TempDir dir;
        const fs::path capture = write_capture(dir.path(), {.tasks = 10});
        test::write_file(dir / name, "mine");
        EXPECT_THAT([&] { write_capture(dir.path(), {}); }, ThrowsMessage<std::runtime_error>(HasSubstr(name)));
        EXPECT_EQ(test::read_file(dir / name), "mine");
        EXPECT_TRUE(fs::exists(capture));
    }
}

TEST(CaptureWriter, NamesTheFileThatItCannotWrite) {
    const test::TempDir dir;
    CaptureWriter writer{dir.path(), {}};
    const fs::path blocked = writer.capture() / "host/start_info";
    fs::create_directories(blocked);
    EXPECT_THAT([&] { writer.on_metadata("host/start_info", "{}"); },
                ThrowsMessage<std::runtime_error>(HasSubstr(blocked.string())));
}

}  // namespace
}  // namespace npupipe::sim
