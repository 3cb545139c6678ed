// The structure that is found in real profiles, against what is known of those models.
#include <fmt/core.h>

#include "imports/imported.hpp"

namespace npupipe::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Pair;
using testing::UnorderedElementsAre;

class RealModels : public testing::Test {
protected:
    void SetUp() override {
        if (!folder_in("NPUPIPE_TEST_PROFILES") || !real_captures())
            GTEST_SKIP() << "NPUPIPE_TEST_PROFILES or NPUPIPE_TEST_DATA is not set";
    }

    static Imported profile(const std::string& name) {
        return import_profile(folder_in("NPUPIPE_TEST_PROFILES").value() / name);
    }

    static std::vector<std::string> cells(const Imported& seen, const std::string& table, const std::string& id) {
        std::vector<std::string> all;
        for (const SeenRow& row : seen.tables.at(table)) all.push_back(row[id]);
        return all;
    }

    /// The same trace with nothing but its kernels.
    static Imported kernels_alone(const Imported& seen) {
        std::string events;
        for (const SeenTask& task : seen.tasks) {
            if (!task.has(NPUPIPE_TASK_OPERATOR)) continue;
            const std::int64_t ns = task.raw.start_ns;
            events += fmt::format(
                R"({}{{"ph":"X","cat":"kernel","name":"{}","pid":0,"tid":{},"ts":{}.{:03},"dur":{},"args":{{"correlation":0}}}})",
                events.empty() ? "" : ",", task.name, task.raw.stream, ns / 1000, ns % 1000,
                static_cast<double>(task.duration_ns()) / 1000);
        }
        return import_text(R"({"schemaVersion":1,"traceEvents":[)" + events + "]}", "trace.json");
    }
};

TEST_F(RealModels, QwenHasThreeStepsOfItsLayersInItsCaptureAndInItsTableAlone) {
    for (const Imported& seen : {decode_capture(real_captures().value() / "910_93-torch-qwen/raw"),
                                 profile("qwen-eager_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv")}) {
        EXPECT_THAT(cells(seen, "steps", "kernels"), ElementsAre("1319", "1319", "1319"));
        EXPECT_THAT(cells(seen, "step_kinds", "layer_kinds"), ElementsAre("24 dense"));
        EXPECT_THAT(cells(seen, "layers", "kernels"), testing::AllOf(testing::SizeIs(72), Each("54")));
        std::map<std::string, std::pair<double, double>> patterns;
        for (const SeenRow& row : seen.tables.at("patterns"))
            patterns[row["pattern"]] = {row.number("count"), row.number("kernels")};
        EXPECT_THAT(patterns, UnorderedElementsAre(Pair("rms_norm", Pair(147, 147 * 8)), Pair("rope", Pair(144, 1440)),
                                                   Pair("swiglu", Pair(72, 144))));
        EXPECT_EQ(seen.sum("blocks", "time_ns"), seen.sum("operators", "total_time_ns"));
        EXPECT_EQ(seen.tables.at("avoidable_work").at(0)["work"], "repeated_mask");
    }
}

TEST_F(RealModels, DeepSeekHasDenseLayersThenExpertsThenRoundsOfDrafts) {
    const Imported seen = profile("deepseek-v32-decode");
    EXPECT_THAT(cells(seen, "layers", "kind"),
                ElementsAre("dense", "dense", "dense", "moe", "moe", "moe", "draft", "draft", "draft"));
    // Its author gives rows 129 to 254 for the three layers with experts.
    EXPECT_EQ(3 * seen.tables.at("layers").at(3).number("kernels"), 254 - 129 + 1);
    EXPECT_THAT(cells(seen, "steps", "kind"), ElementsAre("decode"));
}

TEST_F(RealModels, EachStageOfAPipelineRunsItsLayersForwardAndBackwardForEachMicroBatch) {
    for (const auto& [rank, order] : {std::pair{0, "FFBB"}, std::pair{2, "FBFB"}}) {
        const Imported seen = profile(fmt::format("pipeline-2x2/rank_{}_ascend_pt", rank));
        const std::vector<SeenRow>& layers = seen.tables.at("layers");
        ASSERT_EQ(layers.size(), 4 * 14);
        for (std::size_t i = 0; i < layers.size(); ++i) {
            const bool is_backward = order[i / 14] == 'B';
            EXPECT_EQ(layers[i]["kind"], is_backward ? "dense backward" : "dense");
            EXPECT_EQ(layers[i].number("layer"), is_backward ? 13 - i % 14 : i % 14);
            EXPECT_EQ(layers[i].number("pass"), i / 14);
        }
    }
}

TEST_F(RealModels, TheKernelsOfAGpuTraceAloneGiveTheLayersThatItsModulesGive) {
    for (const auto& [name, count] : {std::pair{"gpu/qwen-h100", 24}, std::pair{"gpu/sglang-prefill", 36}}) {
        const Imported seen = profile(name);
        std::vector<SeenRow> modules = seen.tables.at("modules");
        std::erase_if(modules, [](const SeenRow& row) { return !row["class"].ends_with("DecoderLayer"); });
        const std::vector<SeenRow>& recorded = seen.tables.at("layers");
        const std::vector<SeenRow> inferred = kernels_alone(seen).tables.at("layers");
        ASSERT_THAT((std::array{modules.size(), recorded.size(), inferred.size()}), Each(count)) << name;
        for (std::size_t i = 0; i < modules.size(); ++i) {
            EXPECT_EQ(recorded[i]["kernels"], modules[i]["kernels"]);
            EXPECT_EQ(inferred[i]["layer"], recorded[i]["layer"]);
            // One kernel of another stream runs during one layer.
            EXPECT_NEAR(inferred[i].number("kernels"), modules[i].number("kernels"), 1);
            EXPECT_NEAR(inferred[i].number("start_ns"), recorded[i].number("start_ns"), 1000);
        }
    }
}

TEST_F(RealModels, ANetworkOfConvolutionsGetsNoLayers) {
    const Imported seen = profile("two-ranks-text-level0/rank0_ascend_pt");
    EXPECT_THAT(seen.tables.at("layers"), testing::IsEmpty());
    EXPECT_THAT(seen.tables.at("patterns"), testing::IsEmpty());
}

}  // namespace
}  // namespace npupipe::test
