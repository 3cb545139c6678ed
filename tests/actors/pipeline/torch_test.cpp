// What the standard pipeline makes of a simulated PyTorch run that records everything.
#include <set>

#include "training_run.hpp"

namespace npupipe::test {
namespace {

class TorchRun : public testing::Test {
protected:
    static constexpr std::int64_t kernels_of_layer = 16;

    void simulate(Settings scenario) {
        scenario.insert(scenario.end(), {{"tasks", 800}, {"layers", 2}, {"save", dir.path()}});
        run(simulating(scenario));
        std::tie(kept, report) = keep_all(reading(dir.path()));
        EXPECT_THAT(report.warnings, testing::IsEmpty());
        EXPECT_TRUE(balances(report));
    }

    TempDir dir;
    std::shared_ptr<Kept> kept;
    Report report;
};

TEST_F(TorchRun, ARecordFunctionRangeHasItsKernelsThoseOfTheBackwardPassIncluded) {
    simulate({{"extras", "torch"}, {"torch.records", std::vector<std::string>{"ranges", "backward"}}});
    const std::vector<Line>& ranges = kept->tables.at("ranges");
    const std::vector<Kept::Entry> kernels = kept->with(NPUPIPE_TASK_OPERATOR);
    ASSERT_GT(ranges.size(), 20);
    for (std::size_t layer = 0; layer + 1 < ranges.size(); ++layer) {
        std::int64_t device_ns = 0;
        for (const Kept::Entry& kernel : std::span{kernels}.subspan(layer * kernels_of_layer, kernels_of_layer))
            device_ns += kernel.task.end_ns - kernel.task.start_ns;
        EXPECT_EQ(ranges[layer].at("Name").text, layer % 2 == 0 ? "layer_1" : "layer_2");
        EXPECT_EQ(ranges[layer].at("Kernels").integer, kernels_of_layer);
        EXPECT_EQ(ranges[layer].at("Device Time(us)").integer, device_ns);
    }
}

TEST_F(TorchRun, TheSumOfPtaAndGeFollowsEachRowOfEither) {
    simulate({{"extras", std::vector<std::string>{"torch", "memory"}}, {"torch.records", "memory"}});
    std::map<std::string, std::int64_t> allocated;
    std::map<std::string, std::size_t> counts;
    std::int64_t latest_ns = 0;
    for (const Line& row : kept->tables.at("torch_memory_record")) {
        const std::string& component = row.at("Component").text;
        ++counts[component];
        allocated[component] = row.at("Total Allocated(B)").integer;
        ASSERT_LE(std::exchange(latest_ns, row.at("Timestamp(us)").integer), row.at("Timestamp(us)").integer);
        if (component != "PTA+GE") continue;
        ASSERT_EQ(allocated["PTA+GE"], allocated["PTA"] + allocated["GE"]);
    }
    EXPECT_EQ(counts["PTA+GE"], counts["PTA"] + counts["GE"]);
    EXPECT_GT(counts["GE"], 0);
    EXPECT_EQ(counts["PTA"] + counts["WORKSPACE"],
              std::filesystem::file_size(dir / "FRAMEWORK/torch.memory_usage") / 83);
    EXPECT_EQ(kept->tables.at("memory_record").size(), counts["PTA"] + counts["WORKSPACE"] + counts["GE"]);

    const std::vector<Line>& lives = kept->tables.at("torch_operator_memory");
    EXPECT_EQ(lives.size(), kept->tables.at("operator_memory").size());
    EXPECT_EQ(lives.front().at("Name").text, "aten::RmsNorm");
    EXPECT_EQ(lives.back().at("Component").text, "GE");
}

TEST_F(TorchRun, AKernelThatWasLaunchedDirectlyHasPyTorchsShapesButNoTensors) {
    simulate({{"extras", "torch"}, {"direct_launches", 1.0}});
    std::set<std::string> shapes;
    for (const Line& row : kept->tables.at("operator_shapes")) shapes.insert(row.at("Input Shapes").text);
    EXPECT_THAT(shapes, testing::Contains("512,2048;2048,6144"));
    for (const Kept::Entry& kernel : kept->with(NPUPIPE_TASK_OPERATOR)) ASSERT_EQ(kernel.task.tensor_count, 0);
}

class FrameworkLevels final : public Sink {
public:
    void on_framework_spans(Batch<Span> spans) override {
        for (const Span span : spans) names[std::string{span.level()}].emplace(span.name());
    }

    std::map<std::string, std::set<std::string>> names;
};

TEST_F(TorchRun, AFilterChoosesPyTorchsSpansAndOnlyASinkThatAsksCostsThem) {
    simulate({{"extras", "torch"}, {"torch.records", std::vector<std::string>{"stacks", "gc", "ranges"}}});
    const auto levels = std::make_shared<FrameworkLevels>();
    Pipeline pipeline{reading(dir.path())
                          .add_transform("some", "filter", {"ops"}, {{"steps", "2"}})
                          .add_sink("spans", levels, {"some"})};
    pipeline.start();
    EXPECT_TRUE(balances(pipeline.wait()));
    EXPECT_THAT(levels->names["step"], testing::ElementsAre("ProfilerStep#2"));
    EXPECT_THAT(levels->names["python"], testing::Contains("nn.Module: DecoderLayer_1"));
    EXPECT_THAT(levels->names["queue"], testing::Contains("Enqueue@aclnnMatmul"));

    write_file(dir / "FRAMEWORK/torch.gc_record", "cut");
    EXPECT_THAT(run(reading(dir.path())).report.lost, testing::IsEmpty());
    EXPECT_THAT(keep_all(reading(dir.path())).second.lost, testing::ElementsAre(testing::Pair("record_cut", 1)));
}

}  // namespace
}  // namespace npupipe::test
