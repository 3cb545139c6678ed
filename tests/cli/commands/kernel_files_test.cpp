// Exports of kernel developers' files: PyPTO's older names, PyPTO 3's records, and the tables of `msprof op`.
#include <fmt/core.h>

#include <boost/json.hpp>

#include "cli/commands/program.hpp"
#include "support/csv.hpp"

namespace npupipe::test {
namespace {

using testing::ElementsAre;

class KernelFiles : public Program {
protected:
    Outcome exported(const fs::path& input, Arguments more = {}) {
        fs::remove_all(dir / "out");
        more.insert(more.begin(), {"export", input, "-o", "out"});
        return npupipe(more);
    }
    std::vector<std::string> cells(const std::string& table, const std::string& column) const {
        std::vector<std::string> values;
        for (const CsvRow& row : read_csv(dir / "out" / (table + ".csv"))) values.push_back(row.at(column));
        return values;
    }
    std::int64_t total_ns(const std::string& table, const std::string& column) const {
        std::int64_t ns = 0;
        for (const std::string& cell : cells(table, column)) ns += ns_of(cell);
        return ns;
    }
};

class RealKernelFiles : public KernelFiles {
protected:
    void SetUp() override {
        if (!folder_in("NPUPIPE_TEST_PROFILES")) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
        profiles = folder_in("NPUPIPE_TEST_PROFILES").value_or("");
    }
    boost::json::value json_of(const fs::path& file) const { return boost::json::parse(read_file(profiles / file)); }

    /// The longest chain, by relaxing the edges until nothing changes.
    static std::int64_t longest_chain(const std::map<std::int64_t, std::int64_t>& lengths,
                                      const std::vector<std::pair<std::int64_t, std::int64_t>>& edges) {
        std::map<std::int64_t, std::int64_t> chains = lengths;
        for (bool has_changed = true; std::exchange(has_changed, false);) {
            for (const auto& [from, to] : edges) {
                const std::int64_t chain = chains[from] + (lengths.contains(to) ? lengths.at(to) : 0);
                has_changed |= chain > chains[to];
                chains[to] = std::max(chains[to], chain);
            }
        }
        std::int64_t longest = 0;
        for (const auto& [task, chain] : chains) longest = std::max(longest, chain);
        return longest;
    }

    static constexpr std::int64_t tick_ns = 20;
    fs::path profiles;
};

TEST_F(RealKernelFiles, TheOlderNamesGiveThePublishedFiguresAndACriticalPath) {
    ASSERT_EQ(exported(profiles / "pypto/mla-prolog", {"--strict"}).status, 0);
    EXPECT_EQ(cells("core_tasks", "Core").size(), 233);
    EXPECT_NEAR(static_cast<double>(total_ns("core_rounds", "Time(us)")), 2.39e6, 5e3);
    EXPECT_NEAR(static_cast<double>(total_ns("core_leaves", "Total Time(us)")), 31.54e6, 5e3);

    std::map<std::int64_t, std::int64_t> lengths;
    const boost::json::value lanes = json_of("pypto/mla-prolog/tilefwk_prof_data.json");
    for (const boost::json::value& lane : lanes.as_array()) {
        for (const boost::json::value& task : lane.at("tasks").as_array())
            lengths[task.at("taskId").as_int64()] = task.at("execEnd").as_int64() - task.at("execStart").as_int64();
    }
    std::vector<std::pair<std::int64_t, std::int64_t>> edges;
    const boost::json::value topology = json_of("pypto/mla-prolog/topo.json");
    for (const boost::json::value& task : topology.as_array()) {
        for (const boost::json::value& next : task.at("successors").as_array())
            edges.emplace_back(task.at("taskId").as_int64(), next.as_int64());
    }
    EXPECT_EQ(total_ns("critical_path", "Time(us)"), tick_ns * longest_chain(lengths, edges));
    EXPECT_EQ(cells("critical_path", "Name").at(0), "TENSOR_MlaProlog_T_leaf3_7");
}

TEST_F(RealKernelFiles, TheTotalsOfPypto3AreTheSumsOfItsRecords) {
    ASSERT_EQ(exported(profiles / "pypto/version-3", {"--strict"}).status, 0);
    const boost::json::value records = json_of("pypto/version-3/l2_swimlane_records.json");
    std::vector<std::int64_t> busy_ns(72);
    std::map<std::int64_t, std::int64_t> longest_blocks;
    for (const boost::json::value& row : records.at("aicore_tasks").as_array()) {
        const std::int64_t ticks = row.at(4).as_int64() - row.at(3).as_int64();
        busy_ns.at(row.at(0).as_int64()) += tick_ns * ticks;
        std::int64_t& longest = longest_blocks[row.at(1).as_int64()];
        longest = std::max(longest, ticks);
    }
    EXPECT_EQ(cells("core_tasks", "Core").size(), records.at("aicore_tasks").as_array().size());
    std::vector<std::int64_t> listed_ns;
    for (const std::string& cell : cells("core_summary", "Busy(us)")) listed_ns.push_back(ns_of(cell));
    EXPECT_EQ(listed_ns, busy_ns);

    std::vector<std::pair<std::int64_t, std::int64_t>> edges;
    const boost::json::value deps = json_of("pypto/version-3/deps.json");
    for (const boost::json::value& edge : deps.at("edges").as_array())
        edges.emplace_back(std::stoll(edge.at("pred").as_string().c_str()),
                           std::stoll(edge.at("succ").as_string().c_str()));
    EXPECT_EQ(total_ns("core_rounds", "Critical Path(us)"), tick_ns * longest_chain(longest_blocks, edges));
    EXPECT_EQ(cells("core_leaves", "Name").at(0), "fa_fused_aiv");
}

TEST_F(RealKernelFiles, MsprofOpGivesItsDurationItsCyclesAndAVerdict) {
    ASSERT_EQ(exported(profiles / "msprof-op", {"--strict"}).status, 0);
    const fs::path folder = fs::directory_iterator { profiles / "msprof-op" } -> path();
    const CsvRow pipes = read_csv(folder / "PipeUtilization.csv").at(0);
    const double duration_us = std::stod(read_csv(folder / "OpBasicInfo.csv").at(0).at("Task Duration(us)"));
    EXPECT_EQ(total_ns("operators", "Total Time(us)"), std::llround(1000 * duration_us));
    EXPECT_EQ(total_ns("kernel_blocks", "Time(us)"), std::llround(1000 * std::stod(pipes.at("aiv_time(us)"))));
    EXPECT_THAT(cells("operators", "Cycles"), ElementsAre(pipes.at("aiv_total_cycles")));
    EXPECT_THAT(cells("operators", "Verdict"), ElementsAre("memory-bound"));  // aiv_mte2_ratio is 0.55
    EXPECT_THAT(cells("kernel_blocks", "aiv_vec_fops"), ElementsAre("397952.0"));
}

/// Task 1 runs as two blocks, of 10 and 20 µs. Task 2 waits for both, and for the allocation 9.
constexpr std::string_view swimlane = R"({"aicore_tasks": [[1, 1, 1, 100, 600], [2, 1, 1, 100, 1100, 0],
  [0, 4294967298, 1, 1200, 1450, 0]], "metadata": {"clock_freq_hz": 50000000, "core_types": ["aic", "aiv", "aiv"]}})";
constexpr std::string_view deps = R"({"tasks": [{"task_id": "1", "kernel_ids": [-1, 7, -1]},
  {"task_id": "4294967298", "kernel_ids": [8, -1, -1]}],
  "edges": [{"pred": "1", "succ": "4294967298"}, {"pred": "1", "succ": "4294967298"}, {"pred": "9", "succ": "1"}]})";

TEST_F(KernelFiles, ATaskOfPypto3WaitsForEveryBlockOfItsPredecessor) {
    write_file(dir / "dfx/chip_swimlane_records.json", swimlane);
    write_file(dir / "dfx/deps.json", deps);
    const Outcome outcome = exported("dfx/chip_swimlane_records.json", {"--strict"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(cells("critical_path", "Core"), ElementsAre("2", "0"));
    EXPECT_THAT(cells("critical_path", "Leaf"), ElementsAre("7", "8"));
    EXPECT_THAT(cells("critical_path", "Delay(us)"), ElementsAre("0", "2"));
    EXPECT_THAT(cells("core_rounds", "Paths In Turn(us)"), ElementsAre("25"));
}

TEST_F(KernelFiles, DamagedFilesOfPypto3AreCountedOrNamed) {
    write_file(dir / "dfx/l2_swimlane_records.json", swimlane);
    write_file(dir / "dfx/deps.json", deps.substr(0, deps.size() - 20));
    EXPECT_THAT(exported("dfx").err, HasSubstr("deps.json is cut short"));
    EXPECT_EQ(cells("core_tasks", "Core").size(), 3);
    EXPECT_THAT(read("out/stats.json"), HasSubstr("topology_missing"));
    EXPECT_THAT(cells("core_rounds", "Critical Path(us)"), ElementsAre("N/A"));

    write_file(dir / "dfx/deps.json", std::string{deps}.replace(deps.find("\"9\""), 3, "4294967298"));
    EXPECT_THAT(exported("dfx").err, HasSubstr("the dependencies have a cycle"));
    EXPECT_EQ(exported("dfx", {"--topology", "none"}).status, 0);

    write_file(dir / "dfx/l2_swimlane_records.json", swimlane.substr(0, 80));
    EXPECT_THAT(exported("dfx").err, HasSubstr("l2_swimlane_records.json: its metadata lacks"));
}

TEST_F(KernelFiles, TheOlderNamesNeedTheArchitectureUnlessTheCoresAreThoseOfA910B) {
    write_file(dir / "old/topo.json", R"([{"taskId": 0, "successors": []}])");
    for (const int first_vector : {24, 32}) {
        write_file(
            dir / "old/tilefwk_prof_data.json",
            fmt::format(
                R"([{{"blockIdx": {}, "coreType": "AIV", "tasks": [{{"taskId": 0, "execStart": 50, "execEnd": 1050}}]}}])",
                first_vector));
        EXPECT_EQ(exported("old").err.find("--arch") != std::string::npos, first_vector == 32);
        exported("old", {"--arch", "DAV_3510"});
        EXPECT_EQ(total_ns("core_rounds", "Time(us)"), 1000);
    }
}

TEST_F(KernelFiles, AnOlderTopologyThatBreaksOffGivesNoCriticalPath) {
    write_file(dir / "old/tilefwk_prof_data.json",
               R"([{"blockIdx": 24, "coreType": "AIV", "tasks": [{"taskId": 0, "execStart": 50, "execEnd": 1050}]}])");
    for (const char* topology : {R"([{"taskId": 0, "successors": []}, {"taskId": 1, "succ)", ""}) {
        write_file(dir / "old/topo.json", topology);
        ASSERT_EQ(exported("old").status, 0);
        EXPECT_THAT(cells("core_rounds", "Time(us)"), ElementsAre("20"));
        EXPECT_THAT(cells("core_rounds", "Critical Path(us)"), ElementsAre("N/A"));
    }
}

class MsprofOp : public KernelFiles {
protected:
    /// Its cube blocks take these times, at 1,000 cycles a µs.
    void write_launch(const fs::path& folder, const std::string& name, const std::vector<int>& blocks_us) {
        write_file(dir / folder / "OpBasicInfo_20260101.csv",
                   fmt::format("Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Device Id,Pid,Current Freq,"
                               "Rated Freq,\n{},cube,{}.5,{},NA,1,7,1000,1000,\n",
                               name, *std::max_element(blocks_us.begin(), blocks_us.end()), blocks_us.size()));
        std::string table =
            "block_id,sub_block_id,aic_time(us),aic_total_cycles,aic_cube_ratio,aic_scalar_ratio,"
            "aic_mte2_ratio,aiv_time(us),aiv_vec_ratio,\n";
        for (std::size_t i = 0; i < blocks_us.size(); ++i)
            table += fmt::format("{0},cube0,{1},{1}000,0.9,0.1,0.3,NA,NA,\n", i, blocks_us[i]);
        write_file(dir / folder / "PipeUtilization_20260101.csv", table);
    }
};

TEST_F(MsprofOp, EachLaunchOfARunIsATaskWithTheImbalanceOfItsBlocks) {
    write_launch("in/OPPROF_1/uneven/0", "uneven", {100, 100, 100, 300});
    write_launch("in/OPPROF_1/even/10", "even", {30, 30});
    write_launch("in/OPPROF_1/even/2", "even", {20, 20});
    ASSERT_EQ(exported("in", {"--strict"}).status, 0);
    EXPECT_THAT(cells("op_summary", "Task Duration(us)"), ElementsAre("20.500", "30.500", "300.500"));
    EXPECT_THAT(cells("operators", "Verdict"), ElementsAre("cube-bound", "cube-bound"));
    EXPECT_THAT(cells("operators", "Block Imbalance(%)"), ElementsAre("100", "0"));
    EXPECT_THAT(cells("findings", "Kind"), testing::Contains("imbalance"));

    exported("in", {"--names", "uneven"});
    EXPECT_THAT(cells("kernel_blocks", "Above Mean(%)"), ElementsAre("-33.333", "-33.333", "-33.333", "100"));
}

TEST_F(MsprofOp, ATableStandsForItsFolderAndARowThatIsCutIsCounted) {
    write_launch("kept", "add", {10, 20, 30});
    const std::string table = read("kept/PipeUtilization_20260101.csv");
    write_file(dir / "kept/PipeUtilization_20260101.csv", table.substr(0, table.size() - 12));
    EXPECT_EQ(exported("kept/PipeUtilization_20260101.csv", {"--strict"}).status, 3);
    EXPECT_THAT(cells("kernel_blocks", "Time(us)"), ElementsAre("10", "20"));
}

TEST_F(MsprofOp, RowsThatOneTableLacksAreCountedAndDoNotLowerTheRatios) {
    std::string memory = "block_id,sub_block_id,aic_time(us),aic_total_cycles,\n";
    for (int block = 0; block < 4; ++block) memory += fmt::format("{},cube0,100,100000,\n", block);
    write_launch("in", "add", {100});
    write_file(dir / "in/Memory.csv", memory);
    EXPECT_THAT(exported("in").err, HasSubstr("PipeUtilization_20260101.csv lacks rows"));
    EXPECT_THAT(cells("operators", "aic_mac_ratio"), ElementsAre("0.9"));
    EXPECT_THAT(cells("operators", "Verdict"), ElementsAre("cube-bound"));

    const std::string table = read("in/PipeUtilization_20260101.csv");
    write_file(dir / "in/PipeUtilization_20260101.csv", table.substr(0, table.find('\n') + 1));
    EXPECT_EQ(exported("in", {"--strict"}).status, 3);
    EXPECT_THAT(cells("operators", "Verdict"), ElementsAre(testing::Not(HasSubstr("bound"))));
}

TEST_F(MsprofOp, TwoRunsCanBeCompared) {
    write_launch("before", "add", {100});
    write_launch("after", "add", {50});
    const Outcome outcome = npupipe({"diff", "before", "after"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("100.50 us"), HasSubstr("50.50 us")));
}

}  // namespace
}  // namespace npupipe::test
