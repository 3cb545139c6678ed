// What the text sinks make of a profile that is filtered, comes from a GPU, or cannot tell everything.
#include <fmt/core.h>

#include <boost/json.hpp>

#include "driver.hpp"
#include "support/files.hpp"

namespace npupipe::test {
namespace {

class Forms : public testing::Test {
protected:
    static constexpr std::uint32_t durations_only = NPUPIPE_CAPTURE_NO_TIMELINE | NPUPIPE_CAPTURE_NO_LAUNCHES;

    /// Starts a sink on a profile with one kernel of 1.5 µs.
    Driver& start(const std::string& type, std::uint32_t flags, const char* chip = nullptr,
                  const char* filter = nullptr) {
        type == "console" ? sink.emplace(load(bundled(type)), std::vector<core::OptionValue>{})
                          : sink.emplace(type, dir.path());
        sink->send(npupipe_capture{.chip = chip == nullptr ? nullptr : sink->text(chip),
                                   .rank = NPUPIPE_NONE,
                                   .flags = flags | NPUPIPE_CAPTURE_IMPORTED,
                                   .form = sink->text("a.csv"),
                                   .filter = filter == nullptr ? nullptr : sink->text(filter)});
        npupipe_task task = sink->task(7000, 8500);
        task.flags |= NPUPIPE_TASK_OPERATOR;
        if ((flags & NPUPIPE_CAPTURE_NO_TASKS) == 0) sink->send(task);
        return *sink;
    }

    std::string file(const std::string& name) {
        sink->finish();
        return read_file(dir / name);
    }
    boost::json::value summary() { return boost::json::parse(file("summary.json")); }

    TempDir dir;
    std::optional<Driver> sink;
};

TEST_F(Forms, TheConsoleNamesAGpuAndTheFilter) {
    EXPECT_THAT(start("console", NPUPIPE_CAPTURE_GPU, "NVIDIA H100", "steps 2-3").print(),
                testing::StartsWith("NVIDIA H100: 1 task\nFiltered to steps 2-3.\n"));
}

TEST_F(Forms, TheConsoleSaysWhatIsUnknown) {
    start("console", durations_only).send_table("device_time", {"Device_id"}, {});
    EXPECT_THAT(sink->print(), testing::HasSubstr("Busy and idle time are unknown"));
    EXPECT_THAT(start("console", NPUPIPE_CAPTURE_NO_TASKS).print(), testing::StartsWith("Ascend NPU: no kernels"));
}

TEST_F(Forms, TheConsoleShowsBusyTimeOnlyWhereItDiffersFromTheTotal) {
    for (const std::int64_t busy_ns : {3000, 1000}) {
        start("console", 0)
            .send_table("operators", {"Total Time(us)", "Busy(us)", "Max(us)"},
                        {duration(3000), duration(busy_ns), duration(2000)});
        EXPECT_THAT(sink->print(),
                    testing::ContainsRegex(busy_ns == 3000
                                               ? "Total +Count +Median +P99 +Max +Name\n +- +3.00 us +- +- +- +2.00 us"
                                               : "Total +Busy +Count.*\n +- +3.00 us +1.00 us"));
    }
}

TEST_F(Forms, CsvHasNoMadeUpTime) {
    start("csv", durations_only);
    EXPECT_THAT(file("task_time.csv"), testing::EndsWith(",1.500,N/A,N/A\n"));
    EXPECT_THAT(read_file(dir / "op_summary.csv"), testing::HasSubstr(",N/A,1.500,N/A,0,0,"));
}

TEST_F(Forms, JsonLinesHasNoMadeUpTime) {
    start("jsonl", durations_only);
    EXPECT_THAT(
        file("records.jsonl"),
        testing::AllOf(testing::HasSubstr(R"("form":"a.csv","unknown":["launches","timeline"])"),
                       testing::HasSubstr(R"("duration_ns":1500)"), testing::Not(testing::HasSubstr("start_ns"))));
}

TEST_F(Forms, TheReportDrawsNoMadeUpTime) {
    start("html", durations_only);
    EXPECT_THAT(file("report.html"), testing::AllOf(testing::HasSubstr(R"("tasks":{"count":1,"time":1500})"),
                                                    testing::HasSubstr(R"("lanes":[])")));
}

TEST_F(Forms, TheSummaryNamesTheFilterAndGivesNoAllClearWithoutLaunches) {
    start("summary", NPUPIPE_CAPTURE_NO_LAUNCHES, nullptr, "steps 2-3").send_table("findings", {"Kind"}, {});
    const boost::json::value top = summary();
    EXPECT_EQ(top.at("host_bound"), nullptr);
    EXPECT_EQ(top.at("capture").at("filter"), "steps 2-3");
    EXPECT_EQ(top.at("capture").at("unknown"), boost::json::array{"launches"});
}

TEST_F(Forms, TheSummaryTellsATableWithoutRowsFromOneThatNeverCame) {
    start("summary", 0).send_table("steps", {"Step"}, {});
    const boost::json::value top = summary();
    EXPECT_EQ(top.at("host_bound"), nullptr);
    EXPECT_THAT(top.at("not_analysed").as_array(),
                testing::AllOf(testing::Contains("findings"), testing::Not(testing::Contains("steps"))));
}

TEST_F(Forms, TheSummaryFoldsOperatorsPastItsLimitIntoOneRowOfTheirDevice) {
    constexpr std::int64_t names = 10'003;
    start("summary", 0);
    std::vector<npupipe_cell> cells;
    for (std::int64_t ns = names; ns > 0; --ns)
        cells.insert(cells.end(), {integer(4), cell(sink->text(fmt::format("op{}", ns))), integer(2), duration(ns)});
    cells.insert(cells.end(), {integer(5), cell(sink->text("Add")), integer(1), duration(1)});
    sink->send_table("operators", {"Device_id", "Name", "Count", "Total Time(us)"}, cells);

    const boost::json::array rows = summary().at("operators").as_array();
    ASSERT_EQ(rows.size(), 10'002);
    EXPECT_EQ(rows[10'000].at("name"), "Add");
    EXPECT_EQ(
        rows.back(),
        boost::json::parse(
            R"x({"device_id": 4, "name": "(others)", "names": 3, "count": 6, "total_time_ns": 6, "largest_ns": 3})x"));
}

}  // namespace
}  // namespace npupipe::test
