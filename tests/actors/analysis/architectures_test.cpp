// The layer of each kernel, in made-up runs of models that are no plain row of equal layers.
#include <gmock/gmock.h>

#include "actors/analysis/hosted.hpp"
#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

using testing::ElementsAre;

class Architecture : public testing::Test {
protected:
    static constexpr std::string_view layer =
        "RmsNorm MatMul FlashAttentionScore MatMul Add RmsNorm MatMul SwiGlu MatMul Add ";
    static constexpr std::string_view backward =
        "MatMul MatMul SwiGluGrad MatMul MatMul RmsNormGrad Add MatMul MatMul FlashAttentionScoreGrad MatMul MatMul "
        "RmsNormGrad Add ";
    static constexpr std::string_view head = "RmsNorm MatMul ArgMaxV2 ";
    static constexpr std::string_view loss = "RmsNorm MatMul NLLLoss NLLLossGrad MatMul MatMul RmsNormGrad ";

    /// Returns how many kernels it launched.
    std::int64_t launch(std::string_view types) {
        std::vector<npupipe_task> tasks;
        for (; !types.empty(); now_us_ += 5) {
            const std::string type{text::cut(types, ' ')};
            tasks.push_back(run.kernel(type.c_str(), now_us_, now_us_ + 4, now_us_));
        }
        run.add_all(tasks);
        return std::ssize(tasks);
    }

    void launch_layer(std::int64_t number, std::string_view types) {
        numbers_.push_back(number);
        sizes_.push_back(launch(types));
    }

    void launch_layers(std::int64_t from, std::int64_t until, std::string_view types) {
        while (from < until) launch_layer(from++, types);
    }

    void expect_those_layers(std::size_t steps) {
        EXPECT_EQ(run.integers("layers", "layer"), numbers_);
        EXPECT_EQ(run.integers("layers", "kernels"), sizes_);
        EXPECT_EQ(run.integers("steps", "kernels").size(), steps);
    }

    Hosted run{"steps"};

private:
    std::int64_t now_us_ = 1;
    std::vector<std::int64_t> numbers_;
    std::vector<std::int64_t> sizes_;
};

TEST_F(Architecture, HybridHasLayersWhoseMixerIsUnknown) {
    constexpr std::string_view other = "RmsNorm MatMul MatMul NewScan MatMul Add RmsNorm MatMul SwiGlu MatMul Add ";
    for (int step = 0; step < 2; ++step) {
        launch("Embedding ");
        for (int i = 0; i < 12; ++i) launch_layer(i, i % 4 == 3 ? layer : other);
        launch(head);
    }
    expect_those_layers(2);
}

TEST_F(Architecture, DiffusionLayerStartsWithItsModulation) {
    launch("Conv2D Add ");
    launch_layers(0, 6,
                  "Swish MatMul LayerNormV3 Mul Add MatMul FlashAttentionScore MatMul Mul Add LayerNormV3 Mul Add "
                  "MatMul Gelu MatMul Mul Add ");
    launch("Swish MatMul LayerNormV3 MatMul ");
    expect_those_layers(1);
}

TEST_F(Architecture, NormsComeLastIfNoneOpensTheFirstLayer) {
    for (int step = 0; step < 2; ++step) {
        launch("Embedding ");
        launch_layers(
            0, 6,
            "MatMul RmsNorm MatMul RmsNorm MatMul FlashAttentionScore MatMul RmsNorm Add MatMul SwiGlu MatMul "
            "RmsNorm Add ");
        launch(head);
    }
    expect_those_layers(2);
}

TEST_F(Architecture, ImageEncoderAndLanguageModelOfOneDepthAreOneStep) {
    for (int step = 0; step < 2; ++step) {
        launch("Conv2D ");
        launch_layers(0, 6, layer);
        launch("RmsNorm MatMul Embedding ");
        launch_layers(6, 12, layer);
        launch(head);
    }
    expect_those_layers(2);
}

TEST_F(Architecture, FirstRoundOfDenoisingIsNoPartOfTheTextEncodersStep) {
    launch("Embedding ");
    launch_layers(0, 6, layer);
    launch("RmsNorm ");
    for (int step = 0; step < 3; ++step) {
        launch("Conv2D ");
        launch_layers(0, 8, layer);
        launch("RmsNorm MatMul ");
    }
    expect_those_layers(4);
}

TEST_F(Architecture, StagesOfAVisionModelAreOneRowOfLayers) {
    for (int step = 0; step < 3; ++step) {
        launch("Conv2D RmsNorm ");
        for (int i = 0; i < 12; ++i)
            launch(std::string{i == 2 || i == 4 || i == 10 ? "RmsNorm MatMul " : ""}.append(layer));
        launch("RmsNorm MatMul ");
    }
    EXPECT_THAT(run.integers("steps", "kernels"), ElementsAre(130, 130, 130));
}

class Recomputation : public Architecture {
protected:
    /// `computed_again(i)` layers run forward ahead of layer i's backward pass, which stops at layer `lowest`.
    template <class Count>
    void train(const Count& computed_again, int lowest = 0) {
        launch("Embedding ");
        launch_layers(0, 8, layer);
        launch(loss);
        for (int i = 7; i >= lowest; --i) {
            std::string types;
            for (int left = computed_again(i); left > 0; --left) types += layer;
            launch_layer(i, types.append(backward));
        }
        launch("ApplyAdamW ");
        expect_those_layers(1);
    }
};

TEST_F(Recomputation, OfEverySecondLayer) {
    train([](int i) { return i % 2 == 0 ? 1 : 0; });
}

TEST_F(Recomputation, OfTwoLayersAtATime) {
    train([](int i) { return i % 2 == 1 ? 2 : 0; });
}

TEST_F(Recomputation, OfNothingWithFrozenLowerLayers) {
    train([](int) { return 0; }, 5);
}

TEST_F(Architecture, LayersHaveNoNumberIfTheProfileStartsAmongThemAndEndsInTheNextStep) {
    for (int i = 0; i < 5; ++i) launch(layer);
    launch(head);
    launch("Embedding ");
    launch_layers(0, 3, layer);
    expect_those_layers(1);
}

TEST_F(Architecture, RunThatChoosesNoTokensIsCutAtBothEnds) {
    for (int i = 0; i < 5; ++i) launch(layer);
    launch("RmsNorm MatMul Embedding ");
    launch_layers(0, 3, layer);
    expect_those_layers(1);
}

TEST_F(Architecture, StepThatTheProfileEndsInIsNoPartOfTheOneBefore) {
    launch("Embedding ");
    for (int step = 0; step < 2; ++step) {
        launch_layers(0, 8, layer);
        launch("RmsNorm MatMul Embedding ");
    }
    launch_layers(0, 3, layer);
    expect_those_layers(3);
    EXPECT_THAT(run.texts("steps", "cut"), ElementsAre("", "", "YES"));
}

TEST_F(Recomputation, OfNothingAfterTheEndOfAnEarlierBackwardPass) {
    for (int i = 0; i < 3; ++i) launch(backward);
    train([](int) { return 0; });
}

}  // namespace
}  // namespace npupipe::actors
