// The rules by which a device's marks make iterations and steps.
#include "marks/iterations.hpp"

#include <gmock/gmock.h>

#include "decode/marks.hpp"
#include "marks/marked_steps.hpp"

namespace npupipe::actors {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

struct Marks {
    /// Marks of one model and stream, at the times 1, 2, 3 and so on.
    Marks(std::initializer_list<std::uint16_t> tags) {
        std::int64_t time_ns = 0;
        for (const std::uint16_t what : tags) {
            const std::optional<Iteration> ended = iterations.add({{++time_ns, 0}, 7, 1, 0, meaning_of_mark(what)});
            if (ended)
                rows.emplace_back(ended->number, ended->start_ns, ended->forward_ns, ended->backward_ns, ended->end_ns);
        }
    }

    Iterations iterations;
    std::vector<std::tuple<std::uint64_t, std::int64_t, std::int64_t, std::int64_t, std::int64_t>> rows;
};

TEST(Iterations, AreNumberedFromOneAndTakeTheLastForwardAndBackwardMarks) {
    const Marks marks{0, 2, 3, 1, 0, 1};
    EXPECT_THAT(marks.rows, ElementsAre(FieldsAre(1, 1, 2, 3, 4), FieldsAre(2, 5, 0, 0, 6)));
    EXPECT_EQ(marks.iterations.unpaired(), 0);
    EXPECT_THAT(Marks({0, 2, 2, 3, 3, 1}).rows, ElementsAre(FieldsAre(1, 1, 3, 5, 6)));
}

TEST(Iterations, OfALoopFollowEachOtherUntilTheModelStartsAgain) {
    EXPECT_THAT(Marks({0, 2, 4, 2, 4, 1, 0, 4}).rows,
                ElementsAre(FieldsAre(1, 1, 2, 0, 3), FieldsAre(2, 3, 4, 0, 5), FieldsAre(3, 7, 0, 0, 8)));
}

TEST(Iterations, ThatOverlapShareOutTheirMarksOldestFirst) {
    EXPECT_THAT(Marks({0, 2, 0, 2, 3, 1, 3, 1}).rows, ElementsAre(FieldsAre(1, 1, 2, 5, 6), FieldsAre(2, 3, 4, 7, 8)));
}

TEST(Iterations, CountTheMarksOfOneThatTheCaptureCut) {
    const Marks marks{3, 1, 0, 2};
    EXPECT_THAT(marks.rows, testing::IsEmpty());
    EXPECT_EQ(marks.iterations.unpaired(), 3);
}

TEST(Iterations, GiveAStepItsOwnIndex) {
    EXPECT_THAT(Marks({60'000, 60'001}).rows, ElementsAre(FieldsAre(7, 1, 0, 0, 2)));
    EXPECT_EQ(Marks({60'000}).iterations.current(), 7);
}

TEST(MarkedSteps, KnowTheStepsAheadAndSomeBehindButNeverGuessAForgottenOne) {
    MarkedSteps steps;
    const auto start_of = [](std::uint64_t step) { return static_cast<std::int64_t>(10 * step); };
    for (std::uint64_t step = 1; step <= 10'000; ++step) {
        steps.add({{start_of(step), 0}, step, 1, 0, Mark::step_start});
        steps.add({{start_of(step) + 5, 0}, step, 1, 0, Mark::step_end});
    }
    EXPECT_EQ(steps.at(start_of(1)), 1U);
    steps.forget_before(start_of(5000) + 5);
    EXPECT_EQ(steps.at(start_of(10'000)), 10'000U);
    EXPECT_EQ(steps.at(start_of(3000)), 3000U);
    EXPECT_EQ(steps.at(start_of(1)), std::nullopt);
}

}  // namespace
}  // namespace npupipe::actors
