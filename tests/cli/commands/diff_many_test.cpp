// `npupipe diff` of jobs and trees, its page and its Markdown, and sweeps.
#include "made_runs.hpp"

namespace npupipe::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;

class ManyRuns : public Comparing {
protected:
    void kernel_run(const fs::path& folder, double us, const std::string& name = "kernel") const {
        MadeRun run;
        for (int call = 0; call < 20; ++call) run.kernel(name, us);
        run.write(dir / folder);
    }

    /// Such as "rank 1 fails".
    static std::vector<std::string> results_of(const Compared& compared) {
        std::vector<std::string> results;
        for (const boost::json::value& member : compared.json.at("members").as_array())
            results.push_back(member.at("name").as_string().c_str() +
                              std::string{member.at("passed") == true ? " passes" : " fails"});
        return results;
    }
};

TEST_F(ManyRuns, JobsAreComparedRankByRankAndInAll) {
    simulate("a", "{ranks: 3, tasks: 1500}");
    simulate("b", "{ranks: 3, tasks: 1500, slow_rank: 1, slow_cause: compute, slow_percent: 30}");
    succeed({"export", "a", "-o", "exported"});
    EXPECT_THAT(results_of(gate("exported", "a")), ElementsAre("rank 0 passes", "rank 1 passes", "rank 2 passes"));
    const Compared compared = gate("exported", "b");
    EXPECT_EQ(compared.status, 4);
    EXPECT_EQ(compared.json.at("name"), "all ranks");
    EXPECT_EQ(compared.whole().at("regression"), true);
    EXPECT_EQ(compared.json.at("members").at(0).at("regressions"), 0);
    EXPECT_GT(compared.json.at("members").at(1).at("regressions").as_int64(), 0);

    fs::remove_all(dir / "a/rank_2");
    const Compared incomplete = gate("exported", "a");
    EXPECT_EQ(incomplete.status, 4);
    EXPECT_THAT(incomplete.err, HasSubstr("only A has `rank 2`. If you mean to compare them, add --allow missing"));
    EXPECT_EQ(gate("exported", "a", {"--allow", "missing"}).status, 0);
}

TEST_F(ManyRuns, TreesArePairedByPathWithoutTheProfilersTimestamps) {
    for (const std::string name : {"add/b1", "add/b2", "mul/b1"}) {
        kernel_run("a/" + name + "/host7_123_20260101120000000_ascend_pt/ASCEND_PROFILER_OUTPUT", 10);
        kernel_run("b/" + name + "/host9_456_20260202130000000_ascend_pt/ASCEND_PROFILER_OUTPUT",
                   name == "add/b2" ? 12 : 10);
    }
    const Compared compared = gate("a", "b");
    EXPECT_EQ(compared.status, 4);
    EXPECT_THAT(results_of(compared), ElementsAre("add/b1 passes", "add/b2 fails", "mul/b1 passes"));

    succeed({"export", "a", "-o", "exported"});
    EXPECT_THAT(results_of(gate("exported", "b")), ElementsAre("add_b1 passes", "add_b2 fails", "mul passes"));

    fs::copy(dir / "a", dir / "grown", fs::copy_options::recursive);
    kernel_run("grown/relu", 10);
    EXPECT_EQ(gate("a", "grown").status, 0);
    EXPECT_THAT(gate("grown", "a").err, HasSubstr("--allow missing"));
}

TEST_F(ManyRuns, TheOutputFolderGetsAPageAndReplacesNoExport) {
    kernel_run("a", 10);
    kernel_run("b", 12);
    for (int time = 0; time < 2; ++time) succeed({"diff", "a", "b", "-o", "page"});
    EXPECT_THAT(read("page/report.html"), HasSubstr("20.0% slower"));
    EXPECT_EQ(read("page/diff.md"), succeed({"diff", "a", "b", "--markdown"}));
    EXPECT_THAT(read("page/diff_wholes.csv"), HasSubstr("call,20,20,10,12,2,20,slower"));

    succeed({"export", "a", "-o", "exported"});
    EXPECT_EQ(npupipe({"diff", "exported", "b", "-o", "exported", "--force"}).status, 2);
    EXPECT_TRUE(names_in("exported").contains("summary.json"));
}

TEST_F(ManyRuns, ANameStaysTextInMarkdown) {
    const std::string name = "`|@team <b>[x](y)";
    kernel_run("a", 10, name);
    kernel_run("b", 20, name);
    const std::string markdown = npupipe({"diff", "a", "b", "--markdown", "--fail-over", "5"}).out;
    EXPECT_THAT(markdown, HasSubstr("| `\\x60\\x7c@team <b>[x](y)` | REGRESSION | +100.0% |"));
    bool is_code = false;
    std::string outside;
    for (const char character : markdown) {
        is_code ^= character == '`';
        if (!is_code) outside += character;
    }
    EXPECT_THAT(outside, AllOf(HasSubstr("fails"), Not(HasSubstr("team"))));
}

TEST_F(ManyRuns, UnrelatedRunsAreExportedAsASweep) {
    kernel_run("in/tile16/run", 30);
    kernel_run("in/tile2/run", 10);
    const std::string printed = succeed({"export", "in", "-o", "out", "--format", "csv,html"});
    EXPECT_THAT(printed, AllOf(Not(HasSubstr("rank")), Not(HasSubstr("Rank"))));
    EXPECT_THAT(read("out/variants.csv"),
                testing::ContainsRegex("^Variant,Name,Count,Median\\(us\\),Total Time\\(us\\),Relative\n"
                                       "tile2,kernel,20,10,200,1\ntile16,kernel,20,30,600,3\n$"));
    EXPECT_THAT(read("out/sweep_runs.csv"), HasSubstr("tile16,tile16/report.html,"));
}

TEST_F(ManyRuns, TheRealCapturesAreASweepUnderTheirOwnNames) {
    if (!real_captures()) GTEST_SKIP() << "NPUPIPE_TEST_DATA is not set";
    const Outcome outcome = npupipe({"export", *real_captures(), "-o", "out"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out + outcome.err, Not(testing::ContainsRegex("[Rr]ank")));
    EXPECT_FALSE(names_in("out").contains("ranks.csv"));
    EXPECT_THAT(read("out/variants.csv"), HasSubstr("910b-ascendc-add,add_kernel,700,2.58"));
    EXPECT_TRUE(names_in("out").contains("910b-ascendc-add"));
}

}  // namespace
}  // namespace npupipe::test
