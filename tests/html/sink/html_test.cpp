// The data inside report.html, as a JSON parser reads it, and the bounds on its size.
#include <fmt/core.h>

#include <boost/json.hpp>
#include <cmath>
#include <random>

#include "plugins/driver.hpp"
#include "support/files.hpp"

namespace npupipe::test {
namespace {

using boost::json::parse;
using boost::json::value;
using testing::HasSubstr;
using testing::Not;

constexpr std::int64_t epoch = 1'782'114'242'842'466'761;
constexpr std::size_t three_mb = 3'000'000;

struct Slice {
    std::int64_t start_ns;  ///< since the origin
    std::int64_t length_ns;
    std::int64_t label;
    std::int64_t count;
    std::int64_t busy_ns;
    std::int64_t set;  ///< of a bin
};

std::vector<Slice> slices_of(const value& lane) {
    const boost::json::array& numbers = lane.at("slices").as_array();
    std::vector<Slice> slices;
    std::size_t at = 0;
    const auto next = [&] { return numbers.at(at++).as_int64(); };
    for (std::int64_t end_ns = 0; at < numbers.size(); end_ns = slices.back().start_ns + slices.back().length_ns) {
        Slice& slice = slices.emplace_back(Slice{end_ns + next(), next(), next(), next()});
        slice.busy_ns = slice.count > 1 ? next() : slice.length_ns;
        slice.set = slice.count > 1 ? next() : -1;
    }
    return slices;
}

class Html : public testing::Test {
protected:
    /// Returns the data.
    value finish(npupipe_ending ending = NPUPIPE_ENDED) {
        sink.send_all(std::exchange(tasks, {}));
        sink.finish(ending);
        page = read_file(dir / (ending == NPUPIPE_ENDED ? "report.html" : "report.html.partial"));
        const std::size_t start = page.find('>', page.find(R"(<script id="data")")) + 1;
        return parse(page.substr(start, page.find("</script", start) - start));
    }

    /// The task can be changed until the next one is made. Its start counts from `epoch`.
    npupipe_task& run(std::string_view name, std::int64_t start_ns, std::int64_t ns, std::uint32_t stream = 0) {
        if (tasks.size() == 1000) sink.send_all(std::exchange(tasks, {}));
        npupipe_task& task = tasks.emplace_back(sink.task(epoch + start_ns, epoch + start_ns + ns));
        task.kernel_name = sink.text(name);
        task.stream = stream;
        return task;
    }

    /// Sends rows of a name and a time.
    void send_rows(std::string_view table, const std::string& time_column, int count,
                   const std::function<std::int64_t(int)>& time_of) {
        for (int i = 0; i < count; ++i) {
            sink.send_table(table, {"Name", time_column},
                            {cell(sink.text(fmt::format("op{}", i))), duration(time_of(i))});
        }
    }

    TempDir dir;
    Driver sink{"html", dir.path()};
    std::vector<npupipe_task> tasks;
    std::string page;
};

TEST_F(Html, KeepsEachTaskOfASmallCaptureOnTheHostsClock) {
    run("Add", 100, 10).clock_offset_ns = 40;
    run("Mul", 200, 30);
    run("Add", 150, 5);  // comes late
    EXPECT_EQ(finish().at("overview"), parse(R"({
        "origin": "1782114242842466821", "grain": 0, "names_left_out": 0, "tracked": [], "tracks_all": true, "sets": [],
        "labels": [[null, null], [null, "AI_CORE"], ["Mul", "AI_CORE"], ["Add", "AI_CORE"]],
        "lanes": [{"kind": "stream", "device": 0, "stream": 0, "slices": [0,10,3,1, 80,5,3,1, 45,30,2,1]}]})"));
}

TEST_F(Html, TotalsOnlyPrimaryTasksAndGivesTheOthersLanesOfTheirOwn) {
    run("outer", 0, 1000, 7).flags = 0;
    run("first context", 10, 1, 7).context = 0;
    npupipe_task& subtask = run("second context", 20, 20, 7);
    subtask.flags = NPUPIPE_TASK_OPERATOR;
    subtask.context = 1;
    run("all-reduce", 30, 300, NPUPIPE_NONE).flags = NPUPIPE_TASK_COLLECTIVE;
    run("on an XPU", 40, 4000, 7).flags |= NPUPIPE_TASK_XPU;
    const value data = finish();
    EXPECT_EQ(data.at("tasks"), parse(R"({"count": 1, "time": 1})"));
    EXPECT_EQ(data.at("xpu_tasks"), parse(R"({"count": 1, "time": 4000})"));
    std::vector<std::string> lanes;
    for (const value& lane : data.at("overview").at("lanes").as_array()) {
        for (const Slice& slice : slices_of(lane)) {
            lanes.push_back(fmt::format("{} {}", lane.at("kind").as_string().c_str(), slice.length_ns));
        }
    }
    EXPECT_THAT(lanes, testing::ElementsAre("stream 1", "subtasks 20", "collectives 300", "xpu 4000"));
}

TEST_F(Html, BinsAMillionTasksButKeepsTheirSumsAndWhatIsLong) {
    constexpr std::int64_t second = 1'000'000'000;
    std::mt19937 random{1};
    std::int64_t now = 0;
    std::int64_t total_ns = 0;
    std::int64_t slow_start = 0;
    for (int i = 0; i < 1'000'000; ++i) {
        const bool is_slow = i == 600'000;
        if (is_slow) slow_start = now += second;
        const auto ns = is_slow ? second : static_cast<std::int64_t>(1 + random() % 20'000);
        run(is_slow ? "Slow" : "Add", now, ns);
        total_ns += ns;
        now += ns + 500;
    }
    const value data = finish();
    EXPECT_LE(page.size(), three_mb);
    EXPECT_EQ(data.at("tasks"), (value{{"count", 1'000'000}, {"time", total_ns}}));

    const std::vector<Slice> slices = slices_of(data.at("overview").at("lanes").at(0));
    EXPECT_GT(slices.size(), 40'000);
    Slice sum{};
    for (const Slice& slice : slices) {
        sum.count += slice.count;
        sum.busy_ns += slice.busy_ns;
    }
    EXPECT_EQ(sum.count, 1'000'000);
    EXPECT_EQ(sum.busy_ns, total_ns);

    const auto slow =
        std::find_if(slices.begin(), slices.end(), [&](Slice each) { return each.start_ns == slow_start; });
    ASSERT_NE(slow, slices.end());
    EXPECT_EQ(slow->length_ns, second);
    EXPECT_EQ(data.at("overview").at("labels").at(slow->label).at(0), "Slow");
    EXPECT_EQ(slow[-1].start_ns + slow[-1].length_ns, slow_start - second - 500);
}

TEST_F(Html, StaysWithinThreeMegabytesWhenEverythingIsTooLarge) {
    // Each of its bytes takes six in the file.
    const std::string hostile(300, '<');
    for (int i = 0; i < 130'000; ++i) {
        run(fmt::format("kernel {}", i), i * 9'999'999'999'999, 9'999'999'999, i % 3000);
    }
    const std::vector<npupipe_cell> row{cell(sink.text(hostile)), duration(1)};
    for (int i = 0; i < 2000; ++i) {
        for (const char* table : {"findings", "device_time", "clock_offsets", "idle_causes", "idle_gaps", "steps",
                                  "idle_followers", "ranges", "operators", "operator_types", "operator_shapes",
                                  "fusion_candidates", "api_statistic", "scope_summary"}) {
            sink.send_table(table, {"Name", "Time(us)"}, row);
        }
        sink.send_table(fmt::format("new_{}", i % 40), {"Name", "Time(us)"}, row);
        sink.send(npupipe_loss{.count = 2,
                               .reason = sink.text("file_damaged"),
                               .detail = sink.text(hostile + std::to_string(i)),
                               .severity = NPUPIPE_LOST});
    }
    const value data = finish();
    EXPECT_LE(page.size(), three_mb);
    EXPECT_EQ(data.at("losses").at("lost"), 4000);
    EXPECT_EQ(data.at("tables").at("new_9").at("count"), 50);
    EXPECT_GT(data.at("overview").at("names_left_out").as_int64(), 0);

    const boost::json::array& lanes = data.at("overview").at("lanes").as_array();
    EXPECT_EQ(lanes.back().at("kind"), "others");
    std::int64_t count = 0;
    for (const value& lane : lanes) {
        for (const Slice& slice : slices_of(lane)) count += slice.count;
    }
    EXPECT_EQ(count, 130'000);
}

TEST_F(Html, KeepsTheTopOf100000OperatorsAndCountsTheRest) {
    // 7919 is prime, so the times are 0 to 99,999 in a mixed order.
    send_rows("operators", "Total Time(us)", 100'000, [](int i) { return i * 7919 % 100'000; });
    const value operators = finish().at("tables").at("operators");
    EXPECT_EQ(operators.at("count"), 100'000);
    const auto kept = static_cast<std::int64_t>(operators.at("rows").as_array().size());
    EXPECT_THAT(kept, testing::AllOf(testing::Gt(10'000), testing::Lt(100'000)));
    std::int64_t least = INT64_MAX;
    for (const value& row : operators.at("rows").as_array()) least = std::min(least, row.at(1).as_int64());
    EXPECT_EQ(least, 100'000 - kept);
}

TEST_F(Html, KeepsTheLongestStepOfEquallyLargeGroupsOnEveryDevice) {
    constexpr int steps = 20'000;
    for (const int device : {0, 1}) {
        for (int i = 0; i < steps; ++i) {
            sink.send_table(
                "steps", {"Device id", "Step", "Start(us)", "Time(us)", "Kind"},
                {integer(device), integer(i), instant(epoch + std::int64_t{i} * 10), duration(i == 19'001 ? 9 : 2),
                 cell(sink.text(device == 1 && i == 777 ? "prefill" : "decode"))});
        }
    }
    const value data = finish();
    const std::int64_t size = data.at("step_groups").at("size").as_int64();
    ASSERT_GT(size, 1);
    boost::json::array groups;
    std::vector<std::pair<std::int64_t, std::int64_t>> expected{{0, 1}, {0, 2}, {1, 1}, {1, 2}, {1, 777}};
    for (const int device : {0, 1}) {
        for (std::int64_t first = 0; first < steps; first += size) {
            const std::int64_t last = std::min<std::int64_t>(first + size, steps) - 1;
            groups.push_back(
                {device, first, last, std::to_string(epoch + first * 10), std::to_string(epoch + last * 10 + 2)});
            expected.emplace_back(device, first <= 19'001 && 19'001 <= last ? 19'001 : first);
        }
    }
    EXPECT_EQ(data.at("step_groups").at("groups"), groups);
    std::sort(expected.begin(), expected.end());
    std::vector<std::pair<std::int64_t, std::int64_t>> kept;
    for (const value& row : data.at("tables").at("steps").at("rows").as_array())
        kept.emplace_back(row.at(0).as_int64(), row.at(1).as_int64());
    EXPECT_EQ(kept, expected);
}

TEST_F(Html, KeepsAllLayersOfAStepOrNoneAndAsManyStepsOfEachDevice) {
    constexpr int layers = 61;
    for (const int device : {0, 1}) {
        for (int i = 0; i < 500 * layers; ++i)
            sink.send_table("layers", {"Device id", "Step"}, {integer(device), integer(i / layers)});
    }
    const value data = finish();
    std::array<std::map<std::int64_t, int>, 2> kept;
    for (const value& row : data.at("tables").at("layers").at("rows").as_array())
        ++kept.at(row.at(0).as_int64())[row.at(1).as_int64()];
    EXPECT_THAT(kept, testing::Each(testing::Each(testing::Pair(testing::_, layers))));
    EXPECT_THAT(kept[1].size(), testing::AllOf(testing::Gt(50), testing::Lt(500)));
    EXPECT_LE(kept[0].size() - kept[1].size(), 1);
}

TEST_F(Html, RecordsWhichBinsHoldAShortTask) {
    for (int i = 0; i < 200'000; ++i) run(i == 123'456 ? "Rare" : "Add", i * 1000LL, i == 123'456 ? 1 : 900);
    const value overview = finish().at("overview");
    ASSERT_EQ(overview.at("labels").at(overview.at("tracked").at(1).as_int64()).at(0), "Rare");
    std::vector<Slice> holders;
    for (const Slice& slice : slices_of(overview.at("lanes").at(0))) {
        if (slice.count > 1 && overview.at("sets").at(slice.set) == "3") holders.push_back(slice);
    }
    ASSERT_EQ(holders.size(), 1);
    EXPECT_LE(holders[0].start_ns, 123'456'000);
    EXPECT_GT(holders[0].start_ns + holders[0].length_ns, 123'456'000);
}

TEST_F(Html, SpellsEachKindOfCellAndIgnoresTablesThatItDoesNotShow) {
    sink.send_table("findings", {"a", "b", "c", "d", "e", "f", "g"},
                    {integer(-3), real(0.25), real(NAN), {}, duration(1500), instant(epoch), {}});
    sink.send_table("npu_mem", {"a"}, {integer(1)});
    const value tables = finish().at("tables");
    EXPECT_EQ(tables.as_object().size(), 1);
    EXPECT_EQ(tables.at("findings").at("rows"), parse(R"([[-3, 0.25, null, null, 1500, "1782114242842466761"]])"));
}

TEST_F(Html, FailsIfATablesColumnsChange) {
    sink.send_table("steps", {"a"}, {integer(1)});
    EXPECT_THAT([&] { sink.send_table("steps", {"b"}, {integer(1)}); }, fails_with("'steps' changed"));
}

TEST_F(Html, KeepsAnyNameAsText) {
    std::string wide;
    for (int i = 0; i < 1000; ++i) wide += "矩";
    run("</script><!--\"\\\n\xff", 0, 2);
    run(wide, 5, 1);
    const value labels = finish().at("overview").at("labels");
    EXPECT_THAT(page, Not(HasSubstr("<!--")));
    EXPECT_EQ(labels.at(2).at(0), R"(</script><!--"\\x0a\xff)");
    EXPECT_EQ(labels.at(3).at(0).as_string().c_str(), wide.substr(0, 999) + "…" + wide.substr(0, 1002));
}

TEST_F(Html, CopiesANameThatEndsWithItsBatch) {
    std::string name = "generated";
    const npupipe_text text{name.c_str(), 9, 0};
    run("", 0, 1).kernel_name = &text;
    sink.send_all(std::exchange(tasks, {}));
    name.assign(9, 'x');
    EXPECT_EQ(finish().at("overview").at("labels").at(2).at(0), "generated");
}

TEST_F(Html, SumsLossesByReasonAndPutsThemBeforeDoubts) {
    const auto loss = [&](const char* reason, npupipe_severity severity, std::int64_t start_ns, std::uint64_t count) {
        return npupipe_loss{start_ns, start_ns + 1, count, sink.text(reason), sink.text("went"), sink.text("Retry."),
                            nullptr,  severity,     3};
    };
    sink.send(loss("a", NPUPIPE_DOUBTED, 0, 1), loss("b", NPUPIPE_LOST, 50, 2), loss("b", NPUPIPE_LOST, 20, 4));
    const value losses = finish().at("losses");
    EXPECT_EQ(losses.at("lost"), 6);
    EXPECT_EQ(losses.at("doubted"), 1);
    EXPECT_EQ(losses.at("reasons").at("rows"),
              parse(R"([[true, "b", 6, "went", "Retry."], [false, "a", 1, "went", "Retry."]])"));
    EXPECT_EQ(losses.at("places").at("rows"),
              parse(R"([[true, "b", 4, 3, "20", "21", ""], [true, "b", 2, 3, "50", "51", ""],
                        [false, "a", 1, 3, null, null, ""]])"));
}

TEST_F(Html, LeavesAnInterruptedRunsReportUnpublishedAndSaysSo) {
    EXPECT_EQ(finish(NPUPIPE_CUT_SHORT).at("cut_short"), true);
    EXPECT_FALSE(std::filesystem::exists(dir / "report.html"));
}

}  // namespace
}  // namespace npupipe::test
