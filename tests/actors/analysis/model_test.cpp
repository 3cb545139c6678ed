// The structure that is found in made-up runs. Each is a list of operator types, as programs of that family launch
// them.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "actors/analysis/hosted.hpp"
#include "knowledge/operator_rows.hpp"
#include "record/framework_span.hpp"
#include "support/parsing.hpp"
#include "support/spool.hpp"

namespace npupipe::actors {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

std::string times(int count, const std::string& kernels) {
    std::string all;
    while (count-- > 0) all += kernels;
    return all;
}

const std::string plain_layer = "RmsNorm MatMul FlashAttentionScore MatMul Add RmsNorm MatMul SwiGlu MatMul Add ";
const std::string plain_backward =
    "MatMul MatMul SwiGluGrad MatMul MatMul RmsNormGrad Add MatMul MatMul FlashAttentionScoreGrad MatMul MatMul "
    "RmsNormGrad Add ";

std::string generating(const std::string& layers) { return "Embedding " + layers + "RmsNorm MatMul ArgMaxV2 "; }

class ModelRun : public testing::Test {
protected:
    /// Each kernel takes `us`, and a gap of 1 µs follows it. It is launched as it starts.
    void launch(std::string_view types, std::int64_t us = 4, std::uint32_t stream = 0) {
        std::vector<npupipe_task> tasks;
        while (!types.empty()) {
            const std::string type{text::cut(types, ' ')};
            tasks.push_back(run.kernel(type.c_str(), now_us, now_us + us, now_us));
            tasks.back().stream = stream;
            now_us += us + 1;
        }
        run.add_all(tasks);
    }

    template <class Body>
    void call(const std::string& module, const Body& body) {
        const std::int64_t start_us = now_us;
        body();
        run.add(FrameworkSpan{{.start_ns = 1000 * start_us,
                               .end_ns = 1000 * now_us - 1,
                               .name = run.names.intern("nn.Module: " + module),
                               .level = run.names.intern("python")}});
    }

    std::vector<std::int64_t> layer_sizes() { return run.integers("layers", "kernels"); }

    std::map<std::string, std::int64_t> kernels_by(std::string_view table, std::string_view id) {
        std::map<std::string, std::int64_t> all;
        const std::vector<std::int64_t> kernels = run.integers(table, "kernels");
        for (const std::string& name : run.texts(table, id)) all.emplace(name, kernels.at(all.size()));
        return all;
    }

    Hosted run{"steps"};
    std::int64_t now_us = 1;
};

struct Family {
    const char* name;
    std::string before;
    std::string layer;
    std::string after;
    const char* kind = "dense";
};

class ModelFamily : public ModelRun, public testing::WithParamInterface<Family> {};

TEST_P(ModelFamily, HasEachOfItsStepsAndLayersFound) {
    const Family& family = GetParam();
    const auto count = [](const std::string& kernels) { return std::count(kernels.begin(), kernels.end(), ' '); };
    const std::string step = family.before + times(6, family.layer) + family.after;
    launch(times(3, step));
    EXPECT_THAT(run.integers("steps", "kernels"), ElementsAre(count(step), count(step), count(step)));
    ASSERT_THAT(layer_sizes(), testing::AllOf(SizeIs(18), Each(count(family.layer))));
    EXPECT_THAT(run.texts("layers", "kind"), Each(family.kind));
    // The gap before a layer's first kernel counts with it.
    EXPECT_EQ(run.integers("layers", "start_ns").front(), 5000 * count(family.before));
}

INSTANTIATE_TEST_SUITE_P(
    Of, ModelFamily,
    testing::Values(
        Family{
            "NormsAroundEachPart", "Embedding Mul ",
            "RmsNorm MatMul FlashAttentionScore MatMul RmsNorm Add RmsNorm MatMul Gelu MatMul Mul MatMul RmsNorm Add ",
            "RmsNorm MatMul "},
        Family{"NormsAfterEachPart", "Embedding Embedding Add Embedding Add LayerNormV3 ",
               "MatMul MatMul MatMul FlashAttentionScore MatMul Add LayerNormV3 MatMul Gelu MatMul Add LayerNormV3 ",
               "MatMul Tanh "},
        Family{"PartsSideBySide", "Embedding ",
               "LayerNormV3 MatMul FlashAttentionScore MatMul MatMul Gelu MatMul Add Add ", "LayerNormV3 MatMul "},
        Family{"CrossAttention", "Embedding ",
               "LayerNormV3 MatMul IncreFlashAttention MatMul Add LayerNormV3 MatMul IncreFlashAttention MatMul Add "
               "LayerNormV3 MatMul Gelu MatMul Add ",
               "LayerNormV3 MatMul ArgMaxV2 "},
        Family{
            "AttentionSpeltOut", "Conv2D ConcatD Add ",
            "LayerNormV3 MatMul BatchMatMul Muls SoftmaxV2 BatchMatMul MatMul Add LayerNormV3 MatMul Gelu MatMul Add ",
            "LayerNormV3 MatMul "},
        Family{"ActivationInAProduct", "Embedding ",
               "LayerNormV3 MatMul FlashAttentionScore MatMul Add LayerNormV3 MatMul MatMul Add ",
               "LayerNormV3 MatMul "},
        Family{"LookupsInEachLayer", "Embedding ",
               "RmsNorm MatMul GatherV2 GatherV2 RotaryMul FlashAttentionScore MatMul Add ForeachCopy RmsNorm MatMul "
               "SwiGlu "
               "MatMul Add ",
               "RmsNorm MatMul "},
        Family{"ExpertsOneByOne", "Embedding ",
               "RmsNorm MatMul FlashAttentionScore MatMul Add RmsNorm MatMul SoftmaxV2 TopKV2 " +
                   times(4, "NonZero GatherV2 MatMul Swish MatMul Mul MatMul InplaceIndexAdd ") + "Add ",
               "RmsNorm MatMul ", "moe"}),
    [](const auto& tested) { return tested.param.name; });

TEST_F(ModelRun, KeepsTheMicroBatchesOfTrainingInOneStepAndCountsBackwardLayersDown) {
    const std::string forward = "Embedding " + times(3, plain_layer) + "RmsNorm MatMul NLLLoss ";
    const std::string backward = "NLLLossGrad MatMul MatMul RmsNormGrad " + times(3, plain_backward);
    launch(times(2, times(2, forward + backward) + "ApplyAdamW ApplyAdamW "));
    EXPECT_THAT(run.texts("steps", "kind"), ElementsAre("training", "training"));
    const std::vector<std::int64_t> layers = run.integers("layers", "layer");
    ASSERT_THAT(layers, SizeIs(24));
    EXPECT_THAT(std::vector(layers.begin(), layers.begin() + 12), ElementsAre(0, 1, 2, 2, 1, 0, 0, 1, 2, 2, 1, 0));
    EXPECT_EQ(layer_sizes()[4], 14);
    EXPECT_EQ(kernels_by("blocks", "block")["optimizer"], 4);
}

TEST_F(ModelRun, CountsALayerThatIsComputedAgainWithItsBackwardPass) {
    launch("Embedding " + times(4, plain_layer) + "RmsNorm MatMul NLLLoss NLLLossGrad MatMul MatMul RmsNormGrad " +
           times(4, plain_layer + plain_backward) + "ApplyAdamW ");
    EXPECT_THAT(layer_sizes(), ElementsAre(10, 10, 10, 10, 24, 24, 24, 24));
}

TEST_F(ModelRun, LeavesOutTheStepThatTheProfileStartsInAndMarksTheOneThatItEndsIn) {
    const std::string step = generating(times(8, plain_layer));
    launch(times(3, plain_layer) + "RmsNorm MatMul ArgMaxV2 " + times(2, step) + "Embedding " + times(4, plain_layer));
    EXPECT_THAT(run.integers("steps", "kernels"), ElementsAre(84, 84, 41));
    EXPECT_THAT(run.texts("steps", "cut"), ElementsAre("", "", "YES"));
    EXPECT_THAT(run.integers("step_kinds", "steps"), ElementsAre(2));
}

TEST_F(ModelRun, FindsStepsThatAreLongerThanAWindow) {
    const std::string layer = plain_layer + times(200, "Abs ");
    for (int step = 0; step < 4; ++step) launch(generating(times(100, layer)));
    EXPECT_THAT(run.integers("steps", "kernels"), testing::AllOf(SizeIs(4), Each(21'004)));
    EXPECT_THAT(layer_sizes(), testing::AllOf(SizeIs(400), Each(210)));
}

TEST_F(ModelRun, FindsAStepThatDiffersAmongStepsWithoutLayers) {
    const std::string usual = "Cast Conv2D Relu Conv2D Relu MaxPool Abs Exp Log Floor ";
    launch(times(6, usual) + "Cast Conv2D Relu Conv3D Relu MaxPool Abs Exp Log Ceil Floor " + times(2, usual));
    EXPECT_THAT(run.integers("steps", "kernels"), ElementsAre(10, 10, 10, 10, 10, 10, 11, 10, 10));
    EXPECT_THAT(layer_sizes(), IsEmpty());
}

TEST_F(ModelRun, FindsNoStepsInALoopOfOneKernel) {
    launch(times(12, "MatMul "));
    EXPECT_THAT(run.integers("steps", "kernels"), IsEmpty());
}

TEST_F(ModelRun, NamesTheWarmUpAndEachOutlierWithItsCause) {
    const std::string step = generating(times(4, plain_layer));
    launch(step, 12);
    launch(times(5, step));
    now_us += 1000;
    launch(times(3, step));
    launch("Embedding ", 900);
    launch(times(4, plain_layer) + "RmsNorm MatMul ArgMaxV2 " + step);
    EXPECT_THAT(run.integers("step_outliers", "step"), ElementsAre(1, 7, 10));
    EXPECT_THAT(run.texts("step_outliers", "note"), ElementsAre("warm-up", "outlier", "outlier"));
    EXPECT_THAT(run.texts("step_outliers", "cause"),
                ElementsAre("slower kernels", "a pause before the step", "one slow kernel (Embedding)"));
    EXPECT_THAT(run.integers("step_kinds", "median_ns"), ElementsAre(44 * 5000));
}

TEST_F(ModelRun, NamesEachUnfusedPatternAlsoWhileAnotherStreamRuns) {
    launch("ReduceMean Sub Pows ReduceMean Add Sqrt RealDiv Mul Add Abs ");
    launch("Cast Square ");
    launch("Exp ", 4, 1);
    launch("ReduceMean Add Rsqrt Mul Cast Mul Abs ");
    launch("Muls Pows Muls Add Muls Tanh Add Mul Abs Mul Mul Sub Mul Mul Add ConcatD Abs ");
    launch("BatchMatMul RealDiv Add Cast SoftmaxV2 Cast BatchMatMul Transpose MatMul Abs ");
    launch("Muls Lerp Muls Addcmul Sqrt RealDiv Adds Addcdiv Abs MatMul MatMul Swish Mul ");
    EXPECT_EQ(kernels_by("patterns", "pattern"), (std::map<std::string, std::int64_t>{{"layer_norm", 9},
                                                                                      {"rms_norm", 8},
                                                                                      {"gelu", 8},
                                                                                      {"rope", 7},
                                                                                      {"attention", 7},
                                                                                      {"optimizer", 8},
                                                                                      {"swiglu", 2}}));
    EXPECT_THAT(run.integers("patterns", "count"), Each(1));
}

TEST_F(ModelRun, TakesNeitherARouterNorAClassifierForAttention) {
    launch(times(3, "MatMul SoftmaxV2 TopKV2 MatMul MatMul ") + times(3, "MatMul Relu MatMul SoftmaxV2 "));
    EXPECT_THAT(run.texts("patterns", "pattern"), IsEmpty());
    EXPECT_THAT(layer_sizes(), IsEmpty());
}

TEST_F(ModelRun, PrefersRecordedModulesAndGivesTheirTree) {
    for (int step = 0; step < 2; ++step) {
        call("Model_0", [&] {
            launch("Embedding RmsNorm ");
            for (int layer = 0; layer < 3; ++layer) {
                call(fmt::format("Block_{}", layer), [&] {
                    launch("MatMul FlashAttentionScore MatMul Add RmsNorm ");
                    call(fmt::format("MLP_{}", layer), [&] { launch("MatMul Gelu MatMul "); });
                    launch("Add RmsNorm ");
                });
            }
            launch("MatMul ArgMaxV2 ");
        });
    }
    // The kernels alone would start each layer at the norm before it.
    EXPECT_EQ(run.integers("layers", "start_ns").at(0), 10'000);
    EXPECT_THAT(layer_sizes(), testing::AllOf(SizeIs(6), Each(10)));
    EXPECT_THAT(run.texts("modules", "path"),
                ElementsAre("Model_0", "Model_0/Block_0", "Model_0/Block_0/MLP_0", "Model_0/Block_1",
                            "Model_0/Block_1/MLP_1", "Model_0/Block_2", "Model_0/Block_2/MLP_2"));
    EXPECT_THAT(run.integers("modules", "count"), Each(2));
    EXPECT_THAT(run.integers("modules", "kernels"), ElementsAre(68, 20, 6, 20, 6, 20, 6));
    EXPECT_EQ(run.integers("modules", "self_ns").at(1), 2 * 7 * 4000);
}

TEST(Model, PutsEveryKernelInOneBlockAndAtMostOneLayerWhateverTheirOrder) {
    const std::string words = plain_layer + plain_backward +
                              "SoftmaxV2 SoftmaxGrad Pows ReduceMean Rsqrt Mul Cast GroupedMatmul ArgMaxV2 Embedding "
                              "GatherV2 ApplyAdamW Neg ConcatD Conv2D ";
    std::vector<std::string> types;
    for (std::string_view rest = words; !rest.empty();) types.emplace_back(text::cut(rest, ' '));
    std::mt19937 random{1};
    for (int trial = 0; trial < 300; ++trial) {
        Hosted run{"steps"};
        std::vector<npupipe_task> tasks;
        // Layers of each direction, with more and more damage.
        const std::size_t count = 1 + random() % 300;
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t usual = i / 60 % 2 == 0 ? i % 10 : 10 + i % 14;
            const bool is_damaged = random() % 300 < static_cast<unsigned>(trial);
            const auto at = static_cast<std::int64_t>(2 * i);
            tasks.push_back(run.kernel(types[is_damaged ? random() % types.size() : usual].c_str(), at, at + 1));
        }
        run.add_all(tasks);
        const auto total = [&](const char* table) {
            const std::vector<std::int64_t> kernels = run.integers(table, "kernels");
            return std::accumulate(kernels.begin(), kernels.end(), std::int64_t{0});
        };
        ASSERT_EQ(total("blocks"), count) << trial;
        ASSERT_LE(total("steps"), count) << trial;
        ASSERT_LE(total("layers"), total("steps")) << trial;
    }
}

TEST(Knowledge, ReadsATypeFromEachFormOfName) {
    for (const char* name : {"aclnnAddmm_MatMulCommon_MatMulV2", "MatMulV2_ND_ND_FP16_all_99025",
                             "model/layer1/MatMul_12", "MatMul3", "sm90_xmma_gemm_bf16bf16", "Cijk_Alik_Bljk_BBS"})
        EXPECT_EQ(knowledge_of(name, "").role, OpRole::product) << name;
    EXPECT_EQ(knowledge_of("trans_TransData_3", "").role, OpRole::layout);
    EXPECT_EQ(knowledge_of("ConcatV2D").role, OpRole::concat);
    EXPECT_EQ(knowledge_of("Conv2D").formula, Formula::convolution);
    EXPECT_EQ(knowledge_of("LpNormV2").role, OpRole::other);
    EXPECT_TRUE(knowledge_of("MatmulAllReduce").waits_for_ranks);
}

TEST(Knowledge, HasNoExactTypeThatAnEarlierRowHides) {
    for (const OperatorRow& row : operator_rows) {
        for (std::string_view rest = row.types; !rest.empty();) {
            const std::string_view word = text::cut(rest, ' ');
            if (word.find('*') != std::string_view::npos) continue;
            EXPECT_EQ(knowledge_of(word).role, row.role) << word;
            EXPECT_EQ(knowledge_of(word).formula, row.formula) << word;
        }
    }
}

TEST(Spool, ReadsAcrossItsFileAndItsMemory) {
    Spool<std::uint64_t> spool;
    const std::uint64_t piece = Spool<std::uint64_t>::records_in_piece;
    for (std::uint64_t i = 0; i < 2 * piece + 2; ++i) spool.add(i);
    EXPECT_THAT(spool.read(2 * piece - 1, 9), ElementsAre(2 * piece - 1, 2 * piece, 2 * piece + 1));
    EXPECT_THAT(spool.read(5, 1), ElementsAre(5));
    EXPECT_THAT(spool.read(3 * piece, 1), IsEmpty());
}

}  // namespace
}  // namespace npupipe::actors
