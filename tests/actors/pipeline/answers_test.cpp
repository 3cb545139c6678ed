// The answers, against the simulator's truth and against figures worked out from the real captures.
#include "training_run.hpp"

namespace npupipe::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Lines = std::vector<Line>;

constexpr const char* in_call = "host launched late inside an API call";
constexpr const char* outside_calls = "host launched late outside any API call";

std::int64_t sum(const Lines& lines, const std::string& column) {
    std::int64_t total = 0;
    for (const Line& line : lines) total += line.at(column).integer;
    return total;
}

Lines where(Lines lines, const std::string& column, const std::string& text) {
    std::erase_if(lines, [&](const Line& line) { return line.at(column).text != text; });
    return lines;
}

class Answers : public testing::Test, private sim::TruthSink, private wire::Collector {
protected:
    void analyse(const Config& config) {
        Report report;
        std::tie(kept, report) = keep_all(config);
        EXPECT_THAT(report.errors, testing::IsEmpty());
        EXPECT_EQ(sum(table("idle_causes"), "Time(us)"), sum(table("device_time"), "Idle(us)"));
        check_host_times();
    }

    void tell_truth(const sim::Scenario& scenario) {
        truth.clear();
        sim::Simulator simulator{scenario, *this, this};
        while (simulator.advance()) continue;
    }

    const Lines& table(const std::string& name) const { return kept->tables[name]; }
    std::int64_t idle(const std::string& cause) const {
        return sum(where(table("idle_causes"), "Cause", cause), "Time(us)");
    }
    bool is_host_bound() const { return !where(table("findings"), "Kind", "host_bound").empty(); }

    std::shared_ptr<Kept> kept;
    std::vector<sim::TrueTask> truth;

private:
    /// What plugin.h promises of the offset.
    void check_host_times() const {
        std::map<std::pair<std::uint32_t, std::uint32_t>, npupipe_task> previous;
        for (const Kept::Entry& entry : kept->tasks) {
            const npupipe_task& task = entry.task;
            ASSERT_GE(task.start_ns - task.clock_offset_ns, task.launch_ns);
            if ((task.flags & NPUPIPE_TASK_PRIMARY) == 0) continue;
            const npupipe_task before = std::exchange(previous[{task.device, task.stream}], task);
            if (before.end_ns > task.start_ns) continue;
            ASSERT_LE(before.end_ns - before.clock_offset_ns, task.start_ns - task.clock_offset_ns);
        }
    }

    void on_task(const sim::TrueTask& task) override { truth.push_back(task); }
    void on_metadata(std::string_view /*path*/, std::string_view /*text*/) override {}
    void on_data(const wire::Channel& /*channel*/, wire::Bytes /*bytes*/) override {}
};

TEST_F(Answers, FindTheKnownOffsetOfEachClockWithinItsBounds) {
    for (const std::int64_t offset_us : {-1000, -40, 0, 40, 1000}) {
        SCOPED_TRACE(offset_us);
        analyse(simulating(
            {{"tasks", 3000}, {"devices", 2}, {"streams", 1}, {"clock.offset", std::chrono::microseconds{offset_us}}}));
        ASSERT_EQ(table("clock_offsets").size(), 2);
        for (const Line& line : table("clock_offsets")) {
            EXPECT_LE(line.at("Least(us)").integer, 1000 * offset_us);
            EXPECT_GE(line.at("Most(us)").integer, 1000 * offset_us);
            EXPECT_LT(line.at("Most(us)").integer - line.at("Least(us)").integer, 20'000);
        }
        for (const Kept::Entry& entry : kept->tasks)
            ASSERT_LE(std::abs(entry.task.clock_offset_ns - 1000 * offset_us), 3000);
    }
}

TEST_F(Answers, FollowAClockThatDrifts) {
    for (const int drift_ppm : {-50, 50}) {
        tell_truth({.tasks = 2000, .gaps = {"host_outside_calls", std::chrono::milliseconds{100}}});
        analyse(simulating({{"tasks", 2000},
                            {"gaps.causes", "host_outside_calls"},
                            {"gaps.length", "100ms"},
                            {"clock.drift_ppm", drift_ppm}}));
        const std::vector<Kept::Entry> tasks = kept->with(NPUPIPE_TASK_PRIMARY);
        ASSERT_EQ(tasks.size(), truth.size());
        EXPECT_GT(std::abs(tasks.back().task.start_ns - truth.back().start_ns), 300'000);
        for (std::size_t i = 0; i < tasks.size(); ++i) {
            ASSERT_LE(std::abs(tasks[i].task.start_ns - tasks[i].task.clock_offset_ns - truth[i].start_ns), 5000) << i;
        }
    }
}

TEST_F(Answers, NameTheKnownCauseOfEachGap) {
    const std::map<std::string_view, std::string> words{
        {"host_in_call", in_call}, {"host_outside_calls", outside_calls},  {"queued", "stall"}, {"copy", "copy"},
        {"event", "event wait"},   {"communication", "communication wait"}};
    const std::vector<std::string> causes{"host_in_call", "host_outside_calls", "queued", "copy",
                                          "event",        "communication"};
    for (const auto& [chip, offset_us, order] :
         {std::tuple{"910B", -900, "start"}, {"950", 900, "start"}, {"310B", 0, "end"}}) {
        SCOPED_TRACE(chip);
        tell_truth(
            {.tasks = 2000, .chip = chip, .gaps = {"host_in_call|host_outside_calls|queued|copy|event|communication"}});
        analyse(simulating({{"tasks", 2000},
                            {"chip", chip},
                            {"gaps.causes", causes},
                            {"clock.offset", std::chrono::microseconds{offset_us}}},
                           {{"order", order}}));
        std::erase_if(truth, [](const sim::TrueTask& task) { return task.gap.empty(); });
        ASSERT_GT(truth.size(), 70);
        for (const sim::TrueTask& task : truth) {
            const auto gap = std::find_if(table("idle_gaps").begin(), table("idle_gaps").end(), [&](const Line& line) {
                return std::abs(line.at("Start(us)").integer + line.at("Time(us)").integer - task.start_ns) < 3000;
            });
            ASSERT_NE(gap, table("idle_gaps").end());
            EXPECT_EQ(gap->at("Cause").text, words.at(task.gap));
            EXPECT_EQ(gap->at("Call").text == "aclrtMalloc", task.gap == "host_in_call");
        }
        EXPECT_EQ(table("idle_followers").at(0).at("Name").text, "aclnnRmsNorm_RmsNorm");
    }
}

TEST_F(Answers, BlameNeitherTheHostNorAStallForGraphsThatKeepTheDeviceBusy) {
    analyse(simulating({{"scenario", NPUPIPE_SOURCE_DIR "/configs/scenarios/graph_replay.yaml"}, {"tasks", 5000}}));
    EXPECT_FALSE(is_host_bound());
    EXPECT_EQ(idle("stall") + idle("unknown"), 0);
}

TEST_F(Answers, DoNotExplainTheTimeOfTasksThatWereLost) {
    Settings busy{{"tasks", 3000}, {"slowdown.percent", 1000}};
    busy.insert(busy.end(), {{"faults.drop", 0.05}, {"faults.channels", "soc_log"}});
    analyse(simulating(busy));
    EXPECT_EQ(idle("stall"), 0);
    EXPECT_GT(idle("unknown"), 0);
}

TEST_F(Answers, DoNotCallOnePauseHostBound) {
    analyse(simulating(
        {{"tasks", 40}, {"gaps.causes", "host_outside_calls"}, {"gaps.length", "500ms"}, {"slowdown.percent", 500}}));
    EXPECT_FALSE(is_host_bound());
    EXPECT_EQ(table("findings").at(0).at("Kind").text, "host_pause");
}

TEST_F(Answers, GiveEachOperatorsTimesAndRates) {
    tell_truth({.tasks = 2000, .streams = 1});
    analyse(simulating({{"tasks", 2000}, {"streams", 1}}));
    std::vector<std::int64_t> durations;
    for (const sim::TrueTask& task : truth) {
        if (task.op_name == "aclnnAdd_AddAiCore_Add") durations.push_back(task.end_ns - task.start_ns);
    }
    std::sort(durations.begin(), durations.end());
    const Line add = where(table("operators"), "OP Type", "Add").at(0);
    const std::size_t count = durations.size();
    EXPECT_EQ(add.at("Median(us)").integer, (durations[(count - 1) / 2] + durations[count / 2]) / 2);
    EXPECT_EQ(add.at("Non-overlapped(us)"), add.at("Total Time(us)"));
    const auto per_ns = [](const Line& line, double each) {
        return each * static_cast<double>(line.at("Count").integer) /
               static_cast<double>(line.at("Total Time(us)").integer);
    };
    EXPECT_DOUBLE_EQ(add.at("GB/s").real, per_ns(add, 3 * 512 * 2048 * 2));

    const Line product = where(table("operator_shapes"), "Input Shapes", "512,2048;2048,6144").at(0);
    EXPECT_NEAR(product.at("TFLOP/s").real, per_ns(product, 2.0 * 512 * 2048 * 6144) / 1000, 1e-6);
    for (const char* other : {"operator_types", "operator_shapes"}) {
        EXPECT_EQ(sum(table(other), "Total Time(us)"), sum(table("operators"), "Total Time(us)"));
    }
}

TEST_F(Answers, InferStepsAcrossSeveralSearches) {
    analyse(simulating({{"tasks", 2 + 17 * 5000}, {"streams", 1}, {"level", 0}, {"pmu", "none"}}));
    ASSERT_EQ(table("steps").size(), 5000);
    EXPECT_EQ(where(table("steps"), "Source", "inferred").size(), 5000);
    EXPECT_EQ(sum(table("steps"), "Kernels"), 16 * 5000);
    EXPECT_EQ(sum(table("steps"), "Busy(us)"), sum(table("device_time"), "Busy(us)"));
}

TEST_F(Answers, TakeStepsAndRangesFromMarks) {
    // A step is two marks and three layers, and a layer two marks, a copy and 16 kernels.
    analyse(simulating({{"tasks", 2 + 10 * (2 + 3 * 19)},
                        {"streams", 1},
                        {"layers", 3},
                        {"extras", std::vector<std::string>{"steps", "marks"}}}));
    ASSERT_EQ(where(table("steps"), "Source", "marks").size(), 10);
    for (const Line& step : table("steps")) EXPECT_EQ(step.at("Kernels").integer, 48);

    const Lines layers = where(table("ranges"), "Name", "layer 2");
    const Lines steps = where(table("ranges"), "Name", "train_step");
    EXPECT_THAT((std::array{sum(layers, "Kernels"), sum(steps, "Kernels")}), ElementsAre(160, 480));
    EXPECT_EQ(sum(steps, "Device Time(us)"), sum(table("operators"), "Total Time(us)"));
    EXPECT_EQ(sum(table("range_kernels"), "Device Time(us)"), sum(table("ranges"), "Device Time(us)"));
}

TEST_P(Training, HasPyTorchsStepsAndIdleCausesThatAddUp) {
    std::map<std::int64_t, std::int64_t> kernels;
    for (const Kept::Entry& entry : kept->with(NPUPIPE_TASK_OPERATOR)) {
        if (entry.task.device == 1 && entry.step && !entry.name.ends_with("AivKernel")) ++kernels[*entry.step];
    }
    ASSERT_EQ(where(lines("steps", 1), "Source", "torch").size(), kernels.size());
    for (const Line& step : lines("steps", 1)) EXPECT_EQ(step.at("Kernels").integer, kernels[step.at("Step").integer]);
    EXPECT_EQ(sum(kept->tables["idle_causes"], "Time(us)"), sum(kept->tables["device_time"], "Idle(us)"));
}

class RealAnswers : public Answers {
protected:
    void SetUp() override {
        if (!real_captures()) GTEST_SKIP() << "NPUPIPE_TEST_DATA is not set";
    }
    void read(const std::string& capture) { analyse(reading(*real_captures() / capture / "raw")); }
};

TEST_F(RealAnswers, CallTheLanguageModelHostBound) {
    read("910_93-torch-qwen");
    EXPECT_TRUE(is_host_bound());
    EXPECT_EQ(sum(table("idle_causes"), "Time(us)") / 100, 300'686);
    EXPECT_GE(idle(in_call) + idle(outside_calls), 30'068'600 * 0.85);
    ASSERT_EQ(table("steps").size(), 3);
    const Line& second = table("steps")[1];
    EXPECT_EQ(second.at("Start(us)").integer + second.at("Time(us)").integer,
              table("steps")[2].at("Start(us)").integer);
    EXPECT_THAT(where(table("findings"), "Kind", "steps").at(0).at("Finding").text,
                HasSubstr("3 steps of 1,319 kernels"));
    const std::int64_t offset_ns = table("clock_offsets").at(0).at("Offset(us)").integer;
    EXPECT_TRUE(offset_ns < -41'000 && offset_ns > -51'000) << offset_ns;
}

TEST_F(RealAnswers, CallTheSparseProductMemoryBoundAndUseItsBlockRecords) {
    read("910b-spmm-mix-l2cache");
    const Line& kernel = table("operators").at(0);
    EXPECT_EQ(kernel.at("Verdict").text, "memory-bound");
    EXPECT_NEAR(kernel.at("aic_mac_ratio").real, 0.05, 0.005);
    EXPECT_NEAR(kernel.at("aic_mte2_ratio").real, 0.40, 0.005);
    EXPECT_NEAR(kernel.at("aic_fixpipe_ratio").real, 0.30, 0.005);
    EXPECT_GT(kernel.at("aiv_mte2_ratio").real, 0.3);
    EXPECT_GT(kernel.at("Block Imbalance(%)").real, 0);
}

TEST_F(RealAnswers, DoNotBlameTheHostForAStall) {
    read("910b-torch-add");
    EXPECT_EQ(idle("stall") / 100'000, 995);
    EXPECT_EQ(table("findings").at(0).at("Kind").text, "stall");
}

TEST_F(RealAnswers, AddUpOnEveryCaptureAndCallNoBusyDeviceHostBound) {
    for (const std::filesystem::path& capture : std::filesystem::directory_iterator{*real_captures()}) {
        if (!is_directory(capture)) continue;
        SCOPED_TRACE(capture);
        read(capture.filename());
        if (10 * sum(table("device_time"), "Busy(us)") > 6 * sum(table("device_time"), "Window(us)")) {
            EXPECT_FALSE(is_host_bound());
        }
    }
}

}  // namespace
}  // namespace npupipe::test
