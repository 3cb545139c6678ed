// The merge of real jobs. The expected values are those of the vendor's own files.
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "cli/commands/program.hpp"
#include "support/csv.hpp"

namespace npupipe::test {
namespace {

class RealJobs : public Program {
protected:
    void SetUp() override {
        const auto folder = folder_in("NPUPIPE_TEST_PROFILES");
        if (!folder) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
        profiles = *folder;
    }

    std::string cells(const std::string& table, const std::string& name) const {
        std::string all;
        for (const CsvRow& row : read_csv(dir / "out" / (table + ".csv"))) all += row.at(name) + ',';
        return all;
    }

    /// The figures of the first step's collectives in a communication.json, by name.
    static std::map<std::string, boost::json::object> listed_in(const fs::path& rank) {
        const boost::json::value file =
            boost::json::parse(read_file(rank / "ASCEND_PROFILER_OUTPUT/communication.json"));
        std::map<std::string, boost::json::object> listed;
        for (const auto& run : file.as_object().begin()->value().at("collective").as_object()) {
            const std::string key = run.key();
            if (!key.starts_with("Total"))
                listed[key.substr(0, key.find('@'))] = run.value().at("Communication Time Info").as_object();
        }
        return listed;
    }
    static double us(const boost::json::object& figures, const std::string& name) {
        return 1000 * figures.at(name + " Time(ms)").to_number<double>();
    }

    fs::path profiles;
};

// Ranks 2 and 3 are the last stage. Ranks 1 and 3 have only the totals of their step.
TEST_F(RealJobs, ThePipelinesLastStageIsTheFirstFindingWithOrWithoutItsMetadata) {
    for (const auto& file : fs::recursive_directory_iterator{profiles / "pipeline-2x2"}) {
        const fs::path copy = dir / "bare" / file.path().lexically_relative(profiles / "pipeline-2x2");
        if (file.is_directory()) fs::create_directories(copy);
        const std::string name = copy.filename();
        if (file.is_regular_file() && name != "profiler_metadata.json" && name.find("mem") == std::string::npos)
            write_file(copy, read_file(file));
    }
    for (const fs::path& input : {profiles / "pipeline-2x2", dir / "bare"}) {
        succeed({"export", input, "-o", "out", "--format", "summary"});
        EXPECT_THAT(
            read_csv(dir / "out/findings.csv").at(0).at("Finding"),
            testing::AllOf(HasSubstr("The last stage, ranks 2-3, computes for 400."), HasSubstr("against 231.")));
        EXPECT_EQ(cells("ranks", "Stage"), "0,0,1,1,");
        EXPECT_EQ(cells("ranks", "Verdict"), ",,,,");
        EXPECT_EQ(cells("jobs", "Verdict"), "imbalanced,");
        // Ranks 2 and 3 spend 72.7 and 75.0 ms in their three calls of batchSendRecv.
        EXPECT_NEAR(std::stod(read_csv(dir / "out/stages.csv").at(1).at("Bubble(us)")), 73'830, 100);
    }
}

TEST_F(RealJobs, TheWaitAndTransferOfTwoRanksAreThoseOfCommunicationJson) {
    for (const char* job : {"two-ranks-text-level1", "two-ranks-text-level2"}) {
        SCOPED_TRACE(job);
        succeed({"export", profiles / job, "-o", "out"});
        const std::array listed{listed_in(profiles / job / "rank0_ascend_pt"),
                                listed_in(profiles / job / "rank1_ascend_pt")};
        const std::vector<CsvRow> own = read_csv(dir / "out/rank0_ascend_pt/collective_times.csv");
        const std::vector<CsvRow> arrivals = read_csv(dir / "out/arrivals.csv");
        ASSERT_EQ(own.size(), 4);
        ASSERT_EQ(arrivals.size(), 4);
        for (std::size_t i = 0; i < own.size(); ++i) {
            const std::string& name = own[i].at("Name");
            EXPECT_NEAR(std::stod(own[i].at("Wait(us)")), us(listed[0].at(name), "Wait"), 0.01);
            EXPECT_NEAR(std::stod(own[i].at("Transit(us)")), us(listed[0].at(name), "Transit"), 0.01);
            const double first = us(listed[0].at(name), "Elapse");
            const double second = us(listed[1].at(name), "Elapse");
            EXPECT_NEAR(std::stod(arrivals[i].at("Wait(us)")), std::abs(first - second), 1);
            EXPECT_NEAR(std::stod(arrivals[i].at("Transfer(us)")), std::min(first, second), 1);
        }
        EXPECT_EQ(read_csv(dir / "out/ranks.csv").at(0).at("Waits For"), "1");
        EXPECT_THAT(read_csv(dir / "out/findings.csv").at(0).at("Finding"), HasSubstr("Rank 1 (device 1) comes late"));
        EXPECT_EQ(cells("jobs", "Verdict"), "unknown,") << "four collectives are too few for an all-clear";
    }
}

// A spreadsheet has ruined the start times of their kernels, and their tables are cut down.
TEST_F(RealJobs, CommunicationJsonStandsInForATableWithoutTimes) {
    npupipe({"export", profiles / "two-ranks-2023", "-o", "out", "--format", "summary"});
    const CsvRow first = read_csv(dir / "out/arrivals.csv").at(0);
    EXPECT_EQ(first.at("Name"), "hcom_allReduce_");
    EXPECT_EQ(first.at("Last Rank"), "0");
    EXPECT_NEAR(std::stod(first.at("Wait(us)")), 2078 - 1713, 2);
    EXPECT_EQ(cells("ranks", "Stage"), "N/A,N/A,") << "both send to ranks that have no profile";
    EXPECT_EQ(cells("ranks", "Verdict"), ",,");
}

TEST_F(RealJobs, ASlowLinkShowsInTheBandwidthsOfCommunicationJson) {
    for (int rank = 0; rank < 4; ++rank) {
        const fs::path output = "rank_" + std::to_string(rank) + "_ascend_pt/ASCEND_PROFILER_OUTPUT";
        for (const fs::path& name : {output / "step_trace_time.csv", output.parent_path() / "profiler_metadata.json"})
            write_file(dir / "in" / name, read_file(profiles / "pipeline-2x2" / name));
        boost::json::value file =
            boost::json::parse(read_file(profiles / "pipeline-2x2" / output / "communication.json"));
        for (auto& kind : file.as_object().begin()->value().as_object()) {
            for (auto& run : kind.value().as_object()) {
                boost::json::value& ms = run.value().at_pointer("/Communication Bandwidth Info/HCCS/Transit Time(ms)");
                ms = ms.to_number<double>() * (rank == 1 ? 1.2 : 1);
            }
        }
        write_file(dir / "in" / output / "communication.json", boost::json::serialize(file));
    }
    succeed({"export", "in", "-o", "out", "--format", "summary"});
    EXPECT_EQ(cells("ranks", "Cause"), ",link,,,");
}

TEST_F(RealJobs, OneRankOfEachStageIsNotBlamedForItsStagesWork) {
    const fs::path job = profiles / "pipeline-2x2";
    npupipe({"export", job / "rank_0_ascend_pt", job / "rank_2_ascend_pt", "-o", "out", "--format", "summary"});
    EXPECT_EQ(cells("ranks", "Status"), "ok,missing,ok,missing,");
    EXPECT_EQ(cells("ranks", "Verdict"), ",,,,");
    EXPECT_EQ(read_csv(dir / "out/findings.csv").at(0).at("Kind"), "stage_imbalance");
}

TEST_F(RealJobs, RunsOfOneScriptOnTheSameDevicesAreJudgedApart) {
    succeed({"export", profiles / "two-ranks-text-level0", profiles / "two-ranks-text-level1",
             profiles / "two-ranks-db-level0", "-o", "out", "--format", "summary"});
    EXPECT_EQ(cells("jobs", "Ranks"), "2,2,2,");
    EXPECT_EQ(cells("ranks", "Verdict"), ",,,,,,");
    std::map<std::string, std::set<std::string>> runs;
    for (const CsvRow& row : read_csv(dir / "out/rank_sources.csv"))
        runs[row.at("Job")].insert(row.at("Folder").substr(0, row.at("Folder").find("_rank")));
    for (const auto& job : runs) EXPECT_EQ(job.second.size(), 1);
}

}  // namespace
}  // namespace npupipe::test
