// The steps and layers that are inferred for a simulated server, against the simulator's truth.
#include "training_run.hpp"

namespace npupipe::test {
namespace {

class Served : public testing::Test, private sim::TruthSink, private wire::Collector {
protected:
    struct Score {
        int right = 0;
        int all = 0;

        void add(bool is_right) {
            right += is_right ? 1 : 0;
            ++all;
        }
    };

    static void score_kinds(const std::vector<Line>& steps, std::map<std::int64_t, bool>& is_prefill,
                            std::int64_t level, Score& kinds) {
        for (const Line& row : steps) {
            const std::string& kind = row.at("Kind").text;
            // Without shapes, a step may have no evidence for its kind. It must then not get the wrong one.
            const bool is_neutral = level == 0 && kind.size() == 1;
            kinds.add(is_neutral || kind == (is_prefill[row.at("Step").integer] ? "prefill" : "decode"));
        }
    }

    /// Fills `truth`, and returns the tables.
    std::shared_ptr<Kept> serve(std::int64_t seed, std::int64_t steps, std::int64_t level,
                                const Settings& filter = {}) {
        const std::int64_t layers = 2 + seed % 5;
        truth.clear();
        sim::Simulator simulator{{.seed = seed, .level = level, .layers = layers, .serving = {steps}}, *this, this};
        while (simulator.advance()) continue;

        Config config = simulating({{"seed", seed}, {"level", level}, {"layers", layers}, {"serving.steps", steps}});
        const std::string last = filter.empty() ? "ops" : "some";
        if (!filter.empty()) config.add_transform(last, "filter", {"ops"}, filter);
        auto kept = std::make_shared<Kept>();
        config.add_transform("totals", "summarize", {last}, {{"labels", true}, {"analyses", "steps"}});
        Pipeline pipeline{config.add_sink("kept", kept, {last, "totals"})};
        pipeline.start();
        EXPECT_THAT(pipeline.wait().errors, testing::IsEmpty());
        return kept;
    }

    /// The true place of each row of kernel_labels.
    std::vector<sim::ModelPlace> places_of(const Kept& kept) const {
        std::vector<sim::ModelPlace> places;
        for (const Kept::Entry& entry : kept.with(NPUPIPE_TASK_OPERATOR))
            places.push_back(truth.at({entry.task.stream, entry.task.start_ns}));
        return places;
    }

    std::map<std::pair<std::uint32_t, std::int64_t>, sim::ModelPlace> truth;  ///< by stream and start

private:
    void on_task(const sim::TrueTask& task) override {
        if (task.place.step != 0) truth[{task.stream, task.start_ns}] = task.place;
    }
    void on_metadata(std::string_view /*path*/, std::string_view /*text*/) override {}
    void on_data(const wire::Channel& /*channel*/, wire::Bytes /*bytes*/) override {}
};

/// A step or a layer is recovered if it has exactly its true kernels, and its true number.
TEST_F(Served, HasItsStepsAndLayersRecoveredAtEachLevelOverAHundredSeeds) {
    Score steps;
    Score layers;
    Score kinds;
    for (std::int64_t seed = 1; seed <= 100; ++seed) {
        const std::int64_t level = seed % 2;
        const std::shared_ptr<Kept> kept = serve(seed, 12, level);
        const std::vector<sim::ModelPlace> places = places_of(*kept);
        const std::vector<Line>& labels = kept->tables["kernel_labels"];
        ASSERT_EQ(labels.size(), truth.size()) << seed;

        std::map<std::int64_t, bool> is_step_right;
        std::map<std::pair<std::int64_t, std::int64_t>, bool> is_layer_right;
        std::map<std::int64_t, bool> is_prefill;
        for (std::size_t i = 0; i < places.size(); ++i) {
            const std::int64_t step = labels[i].at("Step").integer;
            is_step_right.try_emplace(places[i].step, true).first->second &= step == places[i].step;
            if (step != places[i].step) is_step_right[step] = false;
            is_prefill[places[i].step] = places[i].is_prefill;
            if (!places[i].layer) continue;
            is_layer_right.try_emplace({places[i].step, *places[i].layer}, true).first->second &=
                step == places[i].step && labels[i].at("Layer").integer == *places[i].layer;
        }
        std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> missing;  // of each layer's count of kernels
        for (const sim::ModelPlace& place : places) {
            if (place.layer) ++missing[{place.step, *place.layer}];
        }
        for (const Line& row : kept->tables["layers"])
            missing[{row.at("Step").integer, row.at("Layer").integer}] -= row.at("Kernels").integer;

        for (const auto& [step, is_right] : is_step_right) steps.add(is_right);
        for (const auto& [layer, count] : missing) layers.add(count == 0 && is_layer_right[layer]);
        score_kinds(kept->tables["steps"], is_prefill, level, kinds);
    }
    for (const Score& score : {steps, layers, kinds}) {
        EXPECT_GE(score.all, 1200);
        EXPECT_GE(score.right, score.all - score.all / 100);
    }
    RecordProperty("recovered", testing::PrintToString(std::array{steps.right, steps.all, layers.right, layers.all,
                                                                  kinds.right, kinds.all}));
}

TEST_F(Served, KeepsExactlyTheKernelsOfAChosenStepAlsoAfterSeveralWindows) {
    const std::shared_ptr<Kept> kept = serve(4, 400, 0, {{"steps", "2,390"}});
    ASSERT_GT(truth.size(), 40'000);
    const auto is_chosen = [](const sim::ModelPlace& place) { return place.step == 2 || place.step == 390; };
    const std::vector<sim::ModelPlace> places = places_of(*kept);
    EXPECT_TRUE(std::all_of(places.begin(), places.end(), is_chosen));
    EXPECT_EQ(places.size(),
              std::count_if(truth.begin(), truth.end(), [&](auto& each) { return is_chosen(each.second); }));
    ASSERT_EQ(kept->tables["steps"].size(), 2);
    EXPECT_EQ(kept->tables["steps"][1].at("Step").integer, 390);
}

TEST(Replays, AreStepsWhereverTheGraphStartsInALayer) {
    for (std::int64_t seed = 1; seed <= 8; ++seed) {
        const Settings scenario{{"seed", seed},
                                {"tasks", 800},
                                {"layers", 1},
                                {"streams", 1},
                                {"graphs.kinds", "captured"},
                                {"graphs.kernels", 48},
                                {"graphs.replays", 1000}};
        const std::vector<Line> steps = keep_all(simulating(scenario)).first->tables["steps"];
        ASSERT_GT(steps.size(), 10) << seed;
        // The kernels that are launched after the last replay count with it.
        for (std::size_t i = 0; i + 1 < steps.size(); ++i) EXPECT_EQ(steps[i].at("Kernels").integer, 48) << seed;
    }
}

TEST(Ranges, ThatAreNamedLikeLayersAreLayersAlsoBehindATaskQueue) {
    const Settings scenario{{"tasks", 600}, {"layers", 3}, {"extras", std::vector<std::string>{"marks", "torch"}}};
    const std::shared_ptr<Kept> kept = keep_all(simulating(scenario)).first;
    const std::vector<Line>& modules = kept->tables["modules"];
    const auto layer = std::find_if(modules.begin(), modules.end(),
                                    [](const Line& row) { return row.at("Path").text == "train_step/layer 1"; });
    ASSERT_NE(layer, modules.end());
    EXPECT_EQ(layer->at("Class").text, "layer");
    EXPECT_EQ(kept->tables["layers"].at(1).at("Layer").integer, 1);
    EXPECT_EQ(kept->tables["layers"].at(1).at("Kernels").integer, 16);
}

}  // namespace
}  // namespace npupipe::test
