// `npupipe diff`, and the summary that it reads.
#include <fmt/core.h>

#include "program.hpp"
#include "support/files.hpp"

namespace npupipe::test {
namespace {

using testing::ContainsRegex;

class Diff : public Program {
protected:
    void simulate(const std::string& folder, const std::string& scenario) {
        succeed({"sim", "-o", folder, "--tasks", "4000", "--scenario", write_file(dir / "scenario.yaml", scenario)});
    }

    /// A summary of format 1, with operators that were called so often and whose medians lie within 1%.
    void summary(const std::string& file, const std::vector<std::tuple<std::string, int, int>>& operators) const {
        std::string rows;
        for (const auto& [name, count, median] : operators) {
            rows += fmt::format(
                R"({}{{"name":"{}","count":{},"total_time_ns":{},"median_ns":{},"median_low_ns":{},"median_high_ns":{},"p25_ns":1,"p75_ns":1}})",
                rows.empty() ? "" : ",\r\n", name, count, count * median, median, median * 99 / 100,
                median * 101 / 100);
        }
        write_file(dir / file,
                   "\xEF\xBB\xBF"
                   R"({"format":1,"host_bound":false,"lost":{},"findings":[],"device_time":[],"operators":[)" +
                       rows + "]}");
    }

    void expect_refusal(const Arguments& arguments, int status, const std::string& message) const {
        const Outcome outcome = npupipe(arguments);
        EXPECT_EQ(outcome.status, status) << message;
        EXPECT_THAT(outcome.err, HasSubstr(message));
    }
};

TEST_F(Diff, FindsAnOperatorThatIsATenthSlowerAndNothingBetweenSeeds) {
    simulate("first", "seed: 1");
    succeed({"export", "first", "-o", "导出 1"});
    EXPECT_THAT(read("导出 1/summary.json"), testing::StartsWith("{\n  \"format\": 1,\n  \"host_bound\": false,\n"));
    for (const std::string seed : {"2", "3", "4"}) {
        simulate("other", "seed: " + seed);
        EXPECT_THAT(succeed({"diff", "导出 1", "other", "--fail-over", "0"}),
                    HasSubstr("Operators: 10 within spread. 0 regressions"));
    }

    simulate("slow", "seed: 2\nslowdown: {op_type: RmsNorm, percent: 10}");
    const Outcome failed = npupipe({"diff", "导出 1/summary.json", "slow", "--fail-over", "5"});
    EXPECT_EQ(failed.status, 4);
    EXPECT_THAT(failed.out, ContainsRegex("Name\n +REGRESSION +\\+(8|9|10|11)\\.[0-9]%[^\n]*aclnnRmsNorm_RmsNorm\n"));
    EXPECT_THAT(failed.out, HasSubstr("cycles a call"));
    EXPECT_THAT(succeed({"diff", "first", "slow", "--fail-over", "15"}),
                HasSubstr("1 slower, 9 within spread. 0 regressions"));
}

TEST_F(Diff, RanksPairsAndListsNewAndVanishedOperators) {
    summary("a.json", {{"same", 10, 1000}, {"x=1", 10, 1000}, {"gone", 10, 50}, {"once", 1, 1000}});
    summary("b.json", {{"same", 999, 1010}, {"y\\u001b", 20, 500}, {"fresh", 10, 2000}, {"once", 1, 1150}});
    EXPECT_THAT(succeed({"diff", "a.json", "b.json", "--pair", "x=1=y\x1b"}), HasSubstr(R"(
        Outcome  Change  Median A  Median B  Calls A  Calls B   Total A   Total B    Change  Name
            new       -         -   2.00 us        -       10         -  20.00 us         -  fresh
         faster  -50.0%   1.00 us    500 ns       10       20  10.00 us  10.00 us     +0.0%  x=1 -> y\x1b
       vanished       -     50 ns         -       10        -    500 ns         -         -  gone
  within spread   +1.0%   1.00 us   1.01 us       10      999  10.00 us   1.01 ms  +9989.9%  same
  within spread  +15.0%   1.00 us   1.15 us        1        1   1.00 us   1.15 us    +15.0%  once
)"));
    EXPECT_THAT(
        succeed({"diff", "a.json", "b.json", "--json"}),
        HasSubstr(
            R"({"outcome":"new","regression":false,"change_percent":null,"impact_ns":20000,"a":null,"b":{"name":"fresh","count":10,)"));
}

TEST_F(Diff, GoesByTheQuartilesOfAnOperatorWithTwoShapesAndWarnsIfItCannotTell) {
    for (const int tenths : {10, 11, 12}) {
        write_file(
            dir / std::to_string(tenths),
            fmt::format(
                R"({{"format":1,"host_bound":false,"lost":{{}},"findings":[],"device_time":[],"operators":[{{"name":"Neg","count":{2},)"
                R"("total_time_ns":9,"median_ns":{3},"median_low_ns":{0},"median_high_ns":{1},"p25_ns":{0},"p75_ns":{1}}}]}})",
                200 * tenths, 800 * tenths, tenths == 12 ? 20 : 200, 500 * tenths));
    }
    EXPECT_THAT(npupipe({"diff", "10", "11", "--fail-over", "5"}).out, HasSubstr("REGRESSION  +10.0%"));
    expect_refusal({"diff", "10", "12", "--fail-over", "5", "--unit", "run"}, 0,
                   "the median of `Neg` rose by 20.0%, but its calls are too few");
}

TEST_F(Diff, CallsNoOperatorNewThatTheOtherSummaryMayHaveLeftOut) {
    summary("a.json", {{"same", 10, 1000}, {"gone", 10, 1000}});
    summary("b.json", {{"same", 10, 1000}, {"small", 10, 5}});
    const std::string whole = read("a.json");
    write_file(dir / "a.json", whole.substr(0, whole.size() - 2) +
                                   R"x(,{"name":"(others)","names":9,"count":9,"total_time_ns":2000}]})x");
    const Outcome outcome = npupipe({"diff", "a.json", "b.json"});
    EXPECT_THAT(outcome.out, HasSubstr("Operators: 1 within spread, 1 vanished."));
    EXPECT_THAT(outcome.err, HasSubstr("with 2.00 us in all, are not compared"));
}

TEST_F(Diff, WarnsWhenTheProfilersSettingsDiffer) {
    simulate("first", "level: 1");
    simulate("second", "{level: 0, pmu: Memory}");
    const Outcome outcome = npupipe({"diff", "first", "second"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("profiling level 1 in A, 0 in B"));
    EXPECT_THAT(outcome.err, HasSubstr("PMU events"));
}

TEST_F(Diff, NamesWhatIsWrongWithItsInput) {
    summary("a.json", {{"a", 10, 1000}, {"b", 10, 1000}});
    summary("other.json", {{"c", 10, 1000}});
    summary("zero.json", {{"a", 0, 1000}});
    write_file(dir / "cut.json", read("a.json").substr(0, 90));
    write_file(dir / "later.json", R"({"format": 2})");
    write_file(dir / "vendor/op_summary.csv", "");
    capture("two/PROF_1");
    capture("two/PROF_2");
    expect_refusal({"diff", "a.json", "absent"}, 1, "absent: No such file");
    expect_refusal({"diff", "a.json", "cut.json"}, 1, "cut.json is no summary that npupipe can read: it is not JSON");
    expect_refusal({"diff", "a.json", "later.json"}, 1, "its format is 2, and this release reads up to 1");
    expect_refusal({"diff", "a.json", "zero.json"}, 1, "'count' is missing or not valid");
    expect_refusal({"diff", "a.json", "vendor"}, 1, "vendor holds tables but no summary.json");
    expect_refusal({"diff", "a.json", "other.json", "--fail-over", "5"}, 1, "no operator in common");
    expect_refusal({"diff", "a.json", "two"}, 2, "two holds 2 captures");
    expect_refusal({"diff", "a.json", "a.json", "--pair", "a=z"}, 2, "B has no operator 'z'");
    expect_refusal({"diff", "a.json", "a.json", "--unit", "0:5"}, 2, "--unit takes step, call, run");
    expect_refusal({"diff", "a.json", "a.json", "--unit", "step"}, 2, "A has no steps");
    expect_refusal({"diff", "a.json", "a.json", "--allow", "chips"}, 2, "choose from chip, devices");
    expect_refusal({"diff", "a.json", "a.json", "--pair", "a"}, 2, "--pair takes X=Y");
    expect_refusal({"diff", "a.json", "a.json", "--fail-over", "nan"}, 2, "--fail-over takes a percentage");
}

TEST_F(Diff, PairsTwoRealKernelsUnaskedAndComparesTheirMedians) {
    if (!real_captures()) GTEST_SKIP() << "NPUPIPE_TEST_DATA is not set";
    EXPECT_THAT(succeed({"diff", *real_captures() / "910b-torch-add/raw", *real_captures() / "910b-ascendc-add/raw"}),
                ContainsRegex("faster +-5.8% +2.74 us +2.58 us +2,100 +700 .* aclnnAdd_AddAiCore_Add -> add_kernel"));
}

}  // namespace
}  // namespace npupipe::test
