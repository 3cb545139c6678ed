// CONTRIBUTING.md's example: a new table takes one declaration and one class, and the sinks need no edit.
#include "actors/analysis/hosted.hpp"
#include "plugins/driver.hpp"
#include "support/files.hpp"

namespace npupipe::actors {
namespace {

constexpr auto streams_table = declare_table("streams", "A row for each device and stream.", column::device,
                                             column::integer("stream", "Stream", "The stream's number"),
                                             column::duration("time_ns", "Time(us)", "The time of its kernels"));

class Streams final : public Analysis {
public:
    explicit Streams(AnalysisContext& context) : table_{context.names, streams_table} {}

    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        for (const OrderedTask& task : tasks) {
            if (task.is_kernel() && task.is_kept()) times_[{task.device, task.stream}] += task.duration_ns();
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        for (const auto& [key, ns] : times_) {
            table_.add_row({cell::integer(key.first), cell::integer(key.second), cell::duration(ns)});
        }
        table_.write_to(tables);
    }

private:
    core::TableBuilder table_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t> times_;
};

AnalysisType streams_analysis() {
    return {
        .name = "streams", .tables = {streams_table}, .needs = need::tasks_by_start, .make = make_analysis<Streams>};
}

TEST(ANewAnalysis, AppearsInCsvJsonLinesAndTheReport) {
    Hosted run{std::vector{streams_analysis()}};
    run.add(run.kernel("Add", 10, 12));
    run.add(run.kernel("Mul", 20, 25));
    const test::TempDir dir;
    for (const char* format : {"csv", "jsonl", "html"}) {
        test::Driver sink{format, dir.path()};
        sink.send(run.tables().front());
        sink.finish();
    }
    EXPECT_THAT(test::read_file(dir.path() / "streams.csv"),
                testing::ContainsRegex("Device_id,Stream,Time.us.\r?\n0,0,7"));
    EXPECT_THAT(test::read_file(dir.path() / "records.jsonl"),
                testing::HasSubstr(R"x("table":"streams","row":{"Device_id":0,"Stream":0,"Time(ns)":7000})x"));
    EXPECT_THAT(test::read_file(dir.path() / "report.html"), testing::HasSubstr("A row for each device and stream."));
}

}  // namespace
}  // namespace npupipe::actors
