// A prediction must not promise what the change cannot do. Times are in µs.
#include <gmock/gmock.h>

#include "replay/forecast.hpp"

namespace npupipe::actors::replay {
namespace {

class ImpossibleGains : public testing::Test {
protected:
    /// A launch at 0 is unknown.
    LabelledTask& add(std::int64_t launch, std::int64_t start, std::int64_t end, Work work = Work::computing) {
        return step.tasks.emplace_back(LabelledTask{{.start_ns = 1000 * start,
                                                     .end_ns = 1000 * end,
                                                     .launch_ns = 1000 * launch,
                                                     .name = names.intern("Any"),
                                                     .stream = work == Work::computing ? 0U : 1U,
                                                     .thread = 1,
                                                     .work = work},
                                                    {},
                                                    true});
    }

    /// Ten kernels of 10, with gaps of 20 and without launch times.
    void add_bare_ten() {
        for (std::int64_t i = 0; i < 10; ++i) add(0, 100 + 30 * i, 110 + 30 * i);
    }

    Prediction predict(const std::string& change) const {
        Questions questions;
        EXPECT_EQ(questions.add(change), "");
        Forecaster forecaster{questions, {}};
        forecaster.add(step);
        for (const Prediction& each : std::move(forecaster).finish(measured_ns(step)).predictions) {
            if (each.text == change) return each;
        }
        throw std::runtime_error{"no prediction for " + change};
    }

    core::Names names;
    Recording step;
};

TEST_F(ImpossibleGains, AChangeWithNothingToActOnGainsNoIdleTime) {
    add_bare_ten();
    EXPECT_EQ(predict("graph").low_ns, 100'000);
    EXPECT_EQ(predict("fuse").low_ns, 280'000);
    for (Task& task : step.tasks) task.is_in_graph = true;
    EXPECT_EQ(predict("graph").low_ns, 280'000);
}

TEST_F(ImpossibleGains, OneSmallPatternIsNotRankedByAllTheIdleTime) {
    add_bare_ten();
    step.tasks[2].label = {.pattern = Pattern::swiglu, .starts_pattern = true};
    step.tasks[3].label = {.pattern = Pattern::swiglu};
    const Prediction fused = predict("fuse");
    // At best the first kernel takes 8.5, and the second goes with the gap before it.
    EXPECT_EQ(fused.low_ns, 100'000 - 11'500);
    EXPECT_EQ(fused.ranked_ns, 280'000 - 11'500 - 20'000);
}

TEST_F(ImpossibleGains, AnOptimizerThatIsNotRecognisedStillNeedsTheLastCollective) {
    add(1, 100, 200);
    add(2, 200, 260, Work::collective);
    add(3, 260, 360);
    add(4, 360, 420, Work::collective);
    add(5, 420, 470);
    EXPECT_NEAR(static_cast<double>(predict("overlap").predicted_ns.value_or(0)), 310'000, 2000);
}

TEST_F(ImpossibleGains, TheWaitForAGraphsStartIsNoGapBetweenQueuedKernels) {
    // Three replays, all launched at once. Each begins with a copy of 100, and has four kernels on a stream of its own.
    for (std::int64_t start = 100; start < 100 + 3 * 142; start += 142) {
        add(1, start, start + 100, Work::copy);
        add(1, start + 100, start + 102, Work::graph_start);
        add(1, start + 102, start + 142, Work::wait);
        for (std::int64_t i = 0; i < 4; ++i) add(1, start + 102 + 10 * i, start + 112 + 10 * i).is_in_graph = true;
    }
    EXPECT_EQ(predict("none").predicted_ns, 324'000);
}

}  // namespace
}  // namespace npupipe::actors::replay
