// What the files of a recording show while it runs.
#include "recording.hpp"

namespace npupipe::test {
namespace {

TEST_F(Record, FewRowsReachTheFilesWhileTheCommandRunsAndTheEarlierResultStaysWhole) {
    write_pipeline("", "lines: {type: jsonl, inputs: [ops], dir: out}");
    ASSERT_EQ(record(sim_app("--tasks 30")).status, 0);
    const std::string earlier = read("out/task_time.csv");

    // Far too few to fill a sink's buffer.
    Process process{recording({"sh", "-c", NPUPIPE_SIM_APP " --tasks 20 && until [ -e go ]; do sleep 0.05; done"})};
    EXPECT_TRUE(eventually([&] {
        return exists(dir / "out/task_time.csv.partial") && lines_in(read("out/task_time.csv.partial")) == 21 &&
               lines_in(read("out/records.jsonl.partial")) > 20;
    }));
    EXPECT_EQ(read("out/task_time.csv"), earlier);
    write_file(dir / "go", "");
    EXPECT_EQ(process.wait().status, 0);
    EXPECT_EQ(tasks().size(), 20);

    const Outcome failed = record({"sh", "-c", NPUPIPE_SIM_APP " --tasks 3; exit 7"});
    EXPECT_EQ(failed.status, 7);
    EXPECT_THAT(failed.err, HasSubstr("keeps its earlier result"));
    EXPECT_EQ(tasks().size(), 20);
    EXPECT_EQ(lines_in(read("out/task_time.csv.partial")), 4);
}

}  // namespace
}  // namespace npupipe::test
