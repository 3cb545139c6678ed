// `export` on the graph engine's dumps, and the sink that writes them.
#include <sstream>

#include "program.hpp"

namespace npupipe::test {
namespace {

using Row = std::vector<std::string>;

/// For files without quotes.
std::vector<Row> rows_of(const std::string& csv) {
    std::vector<Row> rows;
    std::istringstream lines{csv};
    for (std::string line; std::getline(lines, line);) {
        std::istringstream cells{line.substr(0, line.find('\r'))};
        Row& row = rows.emplace_back();
        for (std::string cell; std::getline(cells, cell, ',');) row.push_back(cell);
    }
    return rows;
}

std::string dump_of(const std::string& records, std::ptrdiff_t dropped = 0) {
    return "ExecutorProfiler version: 2.0-SingleThread, dump start, records num: " +
           std::to_string(lines_in(records) + dropped) + '\n' + records + "Profiling dump end\n";
}

// Thread 8 overlaps thread 7, and the device's time overlaps both.
const std::string records =
    "2000 7 [a b] [Tiling] Start\n2001 7 [a b] [Tiling] End\n"
    "1500 8 [UnknownNodeName] [Copy] Start\n6500 8 [UnknownNodeName] [Copy] End\n"
    "3000 7 [mm] [Compute] Start\n9000 7 [mm] [Compute] End\n"
    "9500 7 [miss] [Cache] \n"
    "1000 7 [Model] [Execute] Start\n101000 7 [Model] [Execute] End\n";

TEST_F(Program, TheSummaryOfEachRealDumpAgreesWithTheVendorsAnalyser) {
    const auto dumps = folder_in("NPUPIPE_TEST_GE_DUMPS");
    if (!dumps) GTEST_SKIP() << "NPUPIPE_TEST_GE_DUMPS is not set";
    for (const std::string name : {"pytorch_acl", "pytorch_ns"}) {
        SCOPED_TRACE(name);
        succeed({"export", *dumps / (name + ".log"), "-o", name, "--strict", "--format", "csv,ge_profiling"});
        const std::vector<Row> ours = rows_of(read(name + "/scope_summary.csv"));
        const std::vector<Row> theirs = rows_of(read_file(*dumps / "expected" / (name + "_summary_0.csv")));
        ASSERT_EQ(ours.size(), theirs.size());
        EXPECT_EQ(Row(ours[0].begin(), ours[0].begin() + 5), theirs[0]);
        double self_us = 0;
        for (std::size_t i = 1; i < ours.size(); ++i) {
            EXPECT_EQ(ours[i][0], theirs[i][0]);
            for (std::size_t column = 1; column < 5; ++column) {
                const double expected = std::stod(theirs[i][column]);
                EXPECT_NEAR(std::stod(ours[i][column]), expected, 1e-12 * expected) << theirs[i][0];
            }
            self_us += std::stod(ours[i][5]);
        }
        // In both, every scope lies in one of the first row's type.
        EXPECT_NEAR(self_us, std::stod(theirs[1][3]), 1e-6);

        succeed({"export", name + "/ge_profiling.txt", "-o", "again", "--strict"});
        EXPECT_EQ(read("again/scope_summary.csv"), read(name + "/scope_summary.csv"));
    }
}

TEST_F(Program, ExportRecognisesADumpAndWorksOutSelfTimeForEachThread) {
    write_file(dir / "性能 1.log", "starting\n" + dump_of(records));
    const std::string printed = succeed({"export", "性能 1.log", "-o", ".", "--strict"});
    EXPECT_EQ(read("scope_summary.csv"),
              "event,count,avg(us),total(us),w-percent,self(us),min(us),max(us)\n"
              "[Execute],1,100.0,100,1.0,99.999,100,100\n"
              "[Copy],1,5.0,5,0.05,5,5,5\n"
              "[Tiling],1,0.001,0.001,1e-05,0.001,0.001,0.001\n");
    EXPECT_THAT(printed, testing::ContainsRegex("self time .3 of 3.*Execute.*Copy.*Tiling.*Nothing was lost"));
    EXPECT_THAT(read("stats.json"), HasSubstr(R"("line_foreign":1)"));
    EXPECT_THAT(succeed({"export", "性能 1.log", "-o", ".", "--print-config"}), HasSubstr("type: ge_dump"));
}

TEST_F(Program, TheSinkWritesADumpAsItWasRead) {
    write_file(dir / "in.txt", dump_of(records));
    succeed({"export", "in.txt", "-o", "out", "--format", "ge_profiling"});
    EXPECT_EQ(read("out/ge_profiling.txt"), dump_of(records));

    write_file(dir / "lossy.txt", dump_of(records, 6));
    EXPECT_EQ(npupipe({"export", "lossy.txt", "-o", "out", "--format", "ge_profiling"}).status, 0);
    EXPECT_EQ(read("out/ge_profiling.txt"), dump_of(records, 6));
}

TEST_F(Program, TheSinkKeepsANameOnItsLine) {
    write_file(dir / "in.txt", dump_of("1 7 [a\rb\x1b] [T] \n"));
    succeed({"export", "in.txt", "-o", "out", "--format", "ge_profiling"});
    EXPECT_EQ(read("out/ge_profiling.txt"), dump_of("1 7 [a\\x0db\\x1b] [T] \n"));
}

TEST_F(Program, ALongRunBecomesSeveralDumpsOfWhichOneCanBeChosen) {
    std::string many;
    for (int i = 1; i <= 20'000; ++i) {
        many += std::to_string(100'000 + i) + " 7 [a] [T] Start\n" + std::to_string(100'001 + i) + " 7 [a] [T] End\n";
    }
    write_file(dir / "in.txt", dump_of(many));
    write_file(dir / "p.yaml",
               "sources: {in: {type: ge_dump, path: '${IN}', dump: '${DUMP:--1}'}}\n"
               "transforms: {totals: {type: summarize, inputs: [in]}}\n"
               "sinks: {text: {type: ge_profiling, inputs: [in], dir: '${OUT}', dump_kib: 44},\n"
               "        tables: {type: csv, inputs: [totals], dir: '${OUT}'}}\n");
    variables = {"IN=in.txt", "OUT=split"};
    succeed({"run", "p.yaml", "--strict"});
    variables = {"IN=split/ge_profiling.txt", "OUT=all"};
    succeed({"run", "p.yaml", "--strict"});
    EXPECT_THAT(read("all/scope_summary.csv"), HasSubstr("\n[T],20000,0.001,20,0.0,20,"));

    // A pair has 44 bytes, so that each dump has 1024 of them, but the last.
    variables = {"IN=split/ge_profiling.txt", "OUT=last", "DUMP=19"};
    succeed({"run", "p.yaml", "--strict"});
    EXPECT_THAT(read("last/scope_summary.csv"), HasSubstr("\n[T]," + std::to_string(20'000 - 19 * 1024) + ","));
    variables.back() = "DUMP=20";
    EXPECT_THAT(npupipe({"run", "p.yaml"}).err, HasSubstr("has no dump 20; its last is dump 19"));
}

TEST_F(Program, ADamagedDumpIsUsedWithAWarningThatNamesTheLine) {
    write_file(dir / "in.txt", dump_of(records + "200000 7 [a] [T] End\n"));
    const Outcome outcome = npupipe({"export", "in.txt", "-o", "out", "--strict"});
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr("no partner on their thread: in.txt:11."));
    EXPECT_EQ(lines_in(read("out/scope_summary.csv")), 4);
}

TEST_F(Program, ExportTouchesNothingIfItsFileIsNoDumpOrWouldBeOverwritten) {
    write_file(dir / "notes.txt", "1 2 3\n");
    const Outcome refused = npupipe({"export", "notes.txt", "-o", "out"});
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("notes.txt: not a GE dump"));
    EXPECT_FALSE(fs::exists(dir / "out"));

    const std::string text = "log\n" + dump_of(records);
    write_file(dir / "ge_profiling.txt", text);
    EXPECT_EQ(npupipe({"export", "ge_profiling.txt", "-o", ".", "--format", "ge_profiling"}).status, 2);
    EXPECT_EQ(npupipe({"export", "ge_profiling.txt", "-o", "out", "--stats", "ge_profiling.txt"}).status, 2);
    EXPECT_EQ(read("ge_profiling.txt"), text);
}

}  // namespace
}  // namespace npupipe::test
