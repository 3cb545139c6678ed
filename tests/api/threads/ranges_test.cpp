// What an autotuner does: time kernels by a scope around their launches, in memory.
#include <gmock/gmock.h>

#include <map>

#include "api/recorded.hpp"
#include "api/simulated.hpp"

namespace npupipe::test {
namespace {

struct Tuner final : Sink {
    using Pair = std::pair<std::int64_t, std::int64_t>;
    struct Range {
        std::int64_t start_ns;
        std::int64_t end_ns;
        Pair kernels;  ///< their count and time
    };

    std::vector<Pair> kernels;  ///< each one's launch and time
    std::atomic<std::int64_t> launched_ns{0};
    std::atomic<std::int64_t> scope_end_ns{0};
    std::map<std::string, Range> ranges;

    void on_tasks(Batch<Task> tasks) override {
        for (const Task task : tasks) {
            if (!task.has(NPUPIPE_TASK_OPERATOR)) continue;
            kernels.emplace_back(task.raw().launch_ns, task.duration().count());
            launched_ns = task.raw().launch_ns;
        }
        launched_ns.notify_all();
    }

    void on_spans(Batch<Span> spans) override {
        for (const Span span : spans) {
            if (span.item() == "some") scope_end_ns = span.raw().end_ns;
        }
        scope_end_ns.notify_all();
    }

    void on_table(Table table) override {
        if (table.name() != "ranges") return;
        for (std::size_t row = 0; row < table.row_count(); ++row) {
            const auto at = [&](const char* column) { return table.row(row)[*table.find_column(column)].value; };
            const std::int64_t start_ns = at("Start(us)").integer;
            ranges[std::string{to_string_view(at("Item").text)}] = {
                start_ns, start_ns + at("Time(us)").integer, {at("Kernels").integer, at("Device Time(us)").integer}};
        }
    }
};

void wait_until_above(const std::atomic<std::int64_t>& time_ns, std::int64_t least_ns) {
    for (std::int64_t seen = time_ns; seen <= least_ns; seen = time_ns) time_ns.wait(seen);
}

TEST(Ranges, ReachASinkAtAFlushWithTheirKernelsOrWithNone) {
    const auto tuner = std::make_shared<Tuner>();
    Config config =
        simulated(0, {{"paced", true}, {"streams", 1}, {"gaps.causes", "host_outside_calls"}, {"gaps.length", "20ms"}});
    config.add_source("scopes", "host_scopes", {{"timeline", "device_sim"}})
        .add_transform("totals", "summarize", {"timed", "scopes"})
        .add_sink("tuner", tuner, {"timed", "scopes", "totals"});
    Pipeline pipeline{config};
    const scopes::Type trial{"Trial"};
    { const scopes::Scope before_the_device_starts{trial, "none"}; }
    {
        const scopes::Scope scope{trial, "some"};
        pipeline.start();
        wait_until_above(tuner->launched_ns, 0);
    }
    // In place of waiting for the device.
    wait_until_above(tuner->scope_end_ns, 0);
    wait_until_above(tuner->launched_ns, tuner->scope_end_ns);
    pipeline.flush();
    const std::map<std::string, Tuner::Range> ranges = tuner->ranges;
    stop_and_wait(pipeline);

    const Tuner::Range& some = ranges.at("some");
    Tuner::Pair launched{};
    for (const auto& [launch_ns, ns] : tuner->kernels) {
        if (launch_ns >= some.start_ns && launch_ns <= some.end_ns)
            launched = {launched.first + 1, launched.second + ns};
    }
    EXPECT_GT(launched.first, 0);
    EXPECT_EQ(some.kernels, launched);
    EXPECT_EQ(ranges.at("none").kernels, Tuner::Pair{});
}

}  // namespace
}  // namespace npupipe::test
