// A filter selects rows of every table, and changes no figure of what it keeps.
#include <fmt/format.h>

#include <random>
#include <set>
#include <sstream>

#include "training_run.hpp"
#include "wire/device_table_records.hpp"

namespace npupipe::test {
namespace {

using testing::HasSubstr;

/// Up to "ops", of a raw capture or of an exported profile, whose folder has torch_npu's output.
Config reading_any(const std::filesystem::path& profile) {
    if (!exists(profile / "ASCEND_PROFILER_OUTPUT")) return reading(profile);
    return Config{}.add_source("profile", "exported", {{"path", profile}}).add_transform("ops", "clock", {"profile"});
}

std::pair<std::shared_ptr<Kept>, Report> filtered(const std::filesystem::path& capture, const Settings& conditions) {
    return keep_all(reading_any(capture).add_transform("some", "filter", {"ops"}, conditions), "some");
}

TEST_P(Training, AFilterKeepsOrDropsExactlyTheTasksThatMeetEveryCondition) {
    constexpr std::int64_t start_ns = 1'767'225'600'000'000'000;
    const auto check = [&](Settings conditions, const std::function<bool(const sim::TrueTask&)>& matches) {
        const std::size_t count = truth_where(matches).size();
        ASSERT_GT(count, 0);
        const auto [matching, account] = filtered(dir.path(), conditions);
        EXPECT_EQ(matching->with(NPUPIPE_TASK_PRIMARY).size(), count);
        EXPECT_TRUE(account.complete() && balances(account));
        conditions.emplace_back("matches", "drop");
        EXPECT_EQ(filtered(dir.path(), conditions).first->with(NPUPIPE_TASK_PRIMARY).size(), truth.size() - count);
    };
    check({{"devices", "1"}, {"streams", "0, 2-3"}},
          [](const sim::TrueTask& task) { return task.device == 1 && task.stream <= 3 && task.stream != 1; });
    check({{"names", "*Cumsum,RmsNorm"}}, [](const sim::TrueTask& task) {
        return task.op_name.ends_with("Cumsum") || task.op_name.ends_with("RmsNorm");
    });
    check({{"from", "7ms"}, {"until", "9ms"}}, [](const sim::TrueTask& task) {
        return task.end_ns >= start_ns + 7'000'000 && task.start_ns < start_ns + 9'000'000;
    });
}

TEST_P(Training, AFilterFindsStepsInTheFrameworksFilesOrElseInTheDevicesMarks) {
    const auto is_inside = [&](const sim::TrueTask& task) {
        return !task.op_name.empty() && task.start_ns > marks(task.device, wire::mark::step_start).at(1).start_ns &&
               task.start_ns < marks(task.device, wire::mark::step_end).at(2).start_ns;
    };
    const auto kernels = [&] {
        const std::shared_ptr<Kept> some = filtered(dir.path(), {{"steps", "2-3"}}).first;
        return some->with(NPUPIPE_TASK_OPERATOR).size() - some->with(NPUPIPE_TASK_COLLECTIVE).size();
    };
    const std::size_t expected = truth_where(is_inside).size();
    EXPECT_EQ(kernels(), expected);
    std::filesystem::remove_all(dir / "FRAMEWORK");
    EXPECT_EQ(kernels(), expected);
}

/// The lines of each CSV file, by table.
using TableLines = std::map<std::string, std::multiset<std::string>>;

/// Applies the filters in turn. There are no files if one matches nothing.
TableLines files_of(const std::filesystem::path& capture, const std::vector<Settings>& filters) {
    const TempDir out;
    Config config = reading_any(capture);
    std::string last = "ops";
    for (const Settings& conditions : filters) {
        config.add_transform(last + "_filtered", "filter", {last}, conditions);
        last += "_filtered";
    }
    Pipeline pipeline{config.add_transform("totals", "summarize", {last})
                          .add_sink("csv", "csv", {last, "totals"}, {{"dir", out.path()}})};
    pipeline.start();
    const Report account = pipeline.wait();
    EXPECT_TRUE(balances(account));
    EXPECT_THAT(account.errors, testing::Each(HasSubstr("nothing matches")));
    TableLines files;
    for (const auto& file : std::filesystem::directory_iterator{out.path()}) {
        std::istringstream text{file.path().extension() == ".csv" ? read_file(file) : ""};
        for (std::string line; std::getline(text, line);) files[file.path().stem()].insert(line);
    }
    return files;
}

Settings random_conditions(std::mt19937& random) {
    const std::array<Settings, 5> conditions{{
        {{"steps", fmt::format("2,{}", 1 + random() % 7)}},
        {{"from", fmt::format("{}us", 3000 + random() % 3000)},
         {"until", fmt::format("{}us", 12'000 + random() % 5000)}},
        {{"devices", std::to_string(random() % 2)}},
        {{"streams", fmt::format("0-{}", random() % 3)}},
        {{"names", std::array{"*RmsNorm", "*MatMul*,hcom_*", "*Add*"}[random() % 3]}},
    }};
    const Settings& first = conditions[random() % conditions.size()];
    Settings chosen = first;
    for (const Settings& more : conditions) {
        if (random() % 5 == 0 && &more != &first) chosen.insert(chosen.end(), more.begin(), more.end());
    }
    if (random() % 3 == 0) chosen.emplace_back("matches", "drop");
    return chosen;
}

/// The tables whose rows are totals of what is kept, or the largest of it. Every other table only loses rows.
constexpr const char* totals_and_rankings =
    "findings|device_time|idle_.*|operators|operator_types|operator_shapes|.*_statistic|fusion_candidates|"
    "work_units|work_parts|set_apart|"
    "step_kinds|step_outliers|blocks|layer_blocks|block_operators|patterns|avoidable_work|modules|"
    "what_if|step_path.*|communication_(matrix|groups)|advice|memory_(peaks|holders|steps|timeline)";

void expect_only_rows_of(const TableLines& all, const TableLines& some, const char* exempt = totals_and_rankings) {
    for (const auto& [table, rows] : some) {
        if (testing::Value(table, testing::MatchesRegex(exempt))) continue;
        std::vector<std::string> changed;
        std::set_difference(rows.begin(), rows.end(), all.at(table).begin(), all.at(table).end(),
                            std::back_inserter(changed));
        // A step that a window of time cuts says so, and keeps its figures.
        std::erase_if(changed, [&, &whole = all.at(table)](const std::string& row) {
            return row.ends_with(",YES") &&
                   std::count(whole.begin(), whole.end(), row.substr(0, row.size() - 3) + "N/A") == 1;
        });
        EXPECT_TRUE(changed.empty()) << table << ": " << changed.front();
    }
}

TEST_P(Training, ARandomFilterLeavesEachRowAndStepAsItIsWithoutOne) {
    std::mt19937 random{static_cast<unsigned>(GetParam()[1] + GetParam()[0])};
    int compared = 0;
    for (const char* steps : {"the framework's", "the device's"}) {
        const TableLines all = files_of(dir.path(), {});
        for (int trial = 0; trial < 8; ++trial) {
            const TableLines some = files_of(dir.path(), {random_conditions(random)});
            if (some.empty()) continue;
            ++compared;
            SCOPED_TRACE(fmt::format("trial {} with {} steps", trial, steps));
            EXPECT_LT(some.at("task_time").size(), all.at("task_time").size());
            expect_only_rows_of(all, some);
        }
        std::filesystem::remove_all(dir / "FRAMEWORK");
    }
    EXPECT_GE(compared, 10);
}

TEST_P(Training, AFilterOfNamesOrDevicesLeavesTheTotalsThatItKeepsAsTheyAre) {
    const TableLines all = files_of(dir.path(), {});
    for (const Settings& conditions : {Settings{{"names", "*RmsNorm"}}, Settings{{"devices", "1"}}}) {
        const TableLines some = files_of(dir.path(), {conditions});
        EXPECT_THAT(some.at("operators").size(),
                    testing::AllOf(testing::Gt(1), testing::Lt(all.at("operators").size())));
        expect_only_rows_of(all, some,
                            "findings|idle_gaps|idle_causes|fusion_candidates|api_statistic|work_parts|memory_holders");
    }
    EXPECT_EQ(files_of(dir.path(), {{{"names", "*RmsNorm"}}}).at("idle_causes"), all.at("idle_causes"));
}

TEST_P(Training, AFilterOfStepsNarrowsEveryTableAndItsTotalsAreThoseOfItsSteps) {
    const auto [some, account] = filtered(dir.path(), {{"steps", "2,5"}});
    for (const char* table :
         {"step_trace", "msprof_tx", "aicpu", "l2_cache", "memory_record", "operator_memory", "npu_mem", "ranges",
          "operator_details", "collective_samples", "steps", "step_trace_time"}) {
        EXPECT_THAT(some->tables[table].size(),
                    testing::AllOf(testing::Gt(0), testing::Lt(kept->tables.at(table).size() / 2)))
            << table;
    }
    const auto total = [](const std::vector<Line>& rows, const char* column) {
        std::int64_t sum = 0;
        for (const Line& row : rows) sum += row.at(column).integer;
        return sum;
    };
    EXPECT_LT(total(some->tables.at("api_statistic"), "Count"), total(kept->tables.at("api_statistic"), "Count") / 2);
    for (const char* column : {"Busy(us)", "Idle(us)"}) {
        EXPECT_EQ(total(some->tables.at("device_time"), column), total(some->tables.at("steps"), column));
    }
    EXPECT_EQ(total(some->tables.at("idle_causes"), "Time(us)"), total(some->tables.at("steps"), "Idle(us)"));
}

TEST_P(Training, TwoFiltersInTurnAreOneWithBothConditions) {
    EXPECT_EQ(files_of(dir.path(), {{{"steps", "2-3"}}, {{"names", "*RmsNorm"}}}),
              files_of(dir.path(), {{{"steps", "2-3"}, {"names", "*RmsNorm"}}}));
}

TEST_P(Training, AFilterThatMatchesNothingFailsAndSaysWhy) {
    const auto expect_failure = [&](const Settings& conditions, const char* why) {
        EXPECT_THAT(filtered(dir.path(), conditions).second.errors, testing::ElementsAre(HasSubstr(why)));
    };
    expect_failure({{"steps", "999"}}, "nothing matches steps 999: the profile's steps are 1 to ");
    expect_failure({{"from", "10s"}}, "the profile has tasks from ");
    expect_failure({{"devices", "7"}}, "ran on devices 0, 1");
    expect_failure({{"names", "Rms"}, {"matches", "drop"}}, "A pattern must match the whole name");
    expect_failure({{"steps", "6"}, {"until", "6ms"}}, "no task meets them all");
    expect_failure({{"devices", "0-1"}, {"matches", "drop"}}, "nothing is left without devices 0-1");
}

TEST(Filter, LeavesTheRowsOfRealProfilesAsTheyAre) {
    const auto captures = real_captures();
    const auto profiles = folder_in("NPUPIPE_TEST_PROFILES");
    if (!captures || !profiles) GTEST_SKIP() << "NPUPIPE_TEST_DATA or NPUPIPE_TEST_PROFILES is not set";
    std::mt19937 random{16};
    for (const auto& [profile, least_ms] : {std::pair{*captures / "910_93-torch-qwen/raw", 20U},
                                            std::pair{*profiles / "two-ranks-text-level1/rank0_ascend_pt", 10U}}) {
        const TableLines all = files_of(profile, {});
        for (int trial = 0; trial < 4; ++trial) {
            Settings conditions{{"from", fmt::format("{}us", 1000UL * least_ms + random() % 5000)},
                                {"until", fmt::format("{}us", 60'000 + random() % 20'000)}};
            if (trial % 2 == 1)
                conditions.emplace_back("names", std::array{"*Mul*", "*Trans*", "*Cast*"}[random() % 3]);
            if (trial >= 2) conditions.emplace_back("matches", "drop");
            SCOPED_TRACE(fmt::format("trial {} of {}", trial, profile.string()));
            const TableLines some = files_of(profile, {conditions});
            EXPECT_LT(some.at("op_summary").size(), all.at("op_summary").size());
            expect_only_rows_of(all, some);
        }
    }
}

TEST(Filter, ChoosesTheOperatorsAndCountersOfAnExportedProfile) {
    const auto profiles = folder_in("NPUPIPE_TEST_PROFILES");
    if (!profiles) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    for (const char* matches : {"keep", "drop"}) {
        const auto some = filtered(*profiles / "cann91_ascend_pt", {{"steps", "2,4"}, {"matches", matches}}).first;
        std::int64_t kernels_ns = 0;
        for (const Kept::Entry& kernel : some->with(NPUPIPE_TASK_OPERATOR))
            kernels_ns += kernel.task.end_ns - kernel.task.start_ns;
        std::int64_t operators_ns = 0;
        for (const Line& row : some->tables["operator_details"])
            operators_ns += row.at("Device Self Duration(us)").integer;
        EXPECT_GT(kernels_ns, 0);
        EXPECT_EQ(operators_ns, kernels_ns) << matches;
    }

    const std::filesystem::path sampled = *profiles / "two-ranks-text-level1/rank0_ascend_pt";
    const auto samples_under = [&](const char* matches) {
        return filtered(sampled, {{"until", "30ms"}, {"matches", matches}}).first->tables["counters"].size();
    };
    const std::size_t all = keep_all(reading_any(sampled)).first->tables["counters"].size();
    const std::size_t early = samples_under("keep");
    EXPECT_THAT(early, testing::AllOf(testing::Gt(0), testing::Lt(all)));
    EXPECT_EQ(early + samples_under("drop"), all);
}

TEST(Filter, SaysSoWhenAProfileHasNoDevices) {
    const auto dumps = folder_in("NPUPIPE_TEST_GE_DUMPS");
    if (!dumps) GTEST_SKIP() << "NPUPIPE_TEST_GE_DUMPS is not set";
    const Config config = Config{}
                              .add_source("dump", "ge_dump", {{"path", *dumps / "pytorch_acl.log"}})
                              .add_transform("some", "filter", {"dump"}, {{"devices", "3"}});
    EXPECT_THAT(keep_all(config, "some").second.errors, testing::ElementsAre(HasSubstr("has no devices")));
}

TEST(Filter, SaysSoWhenAProfileHasNoSteps) {
    const Config config = simulating({{"tasks", 20}}).add_transform("some", "filter", {"ops"}, {{"steps", "1"}});
    EXPECT_THAT(keep_all(config, "some").second.errors, testing::ElementsAre(HasSubstr("no marked steps")));
}

}  // namespace
}  // namespace npupipe::test
