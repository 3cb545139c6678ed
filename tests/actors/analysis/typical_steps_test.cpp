// Which steps `diff` sets apart.
#include "diff/typical_steps.hpp"

#include <gmock/gmock.h>

namespace npupipe::actors::comparing {
namespace {

/// A letter for each step: typical, cut, first, warm-up or one-off.
std::string uses_of(const std::vector<std::int64_t>& times, std::int64_t last_kernels = 50) {
    std::vector<StepTime> steps;
    steps.reserve(times.size());
    for (const std::int64_t ns : times) steps.push_back({ns, 50});
    steps.front().is_first = steps.back().is_last = true;
    steps.back().kernels = last_kernels;
    std::string letters;
    for (const StepUse use : choose_steps(steps)) letters += "tcfwo"[static_cast<std::size_t>(use)];
    return letters;
}

TEST(TypicalSteps, AnOnlyStepIsTypical) { EXPECT_EQ(uses_of({100}), "t"); }

TEST(TypicalSteps, WarmUpIsAtMostAFifthOfTheSteps) {
    EXPECT_EQ(uses_of({900, 300, 100, 101, 99, 100, 100, 100, 100, 100}), "wwtttttttt");
    EXPECT_EQ(uses_of({300, 300, 300, 300, 99, 100, 100, 100, 100, 100}), "wwtttttttt");
}

TEST(TypicalSteps, ASlowStepIsSetApartOnlyIfItIsTheOnlyOne) {
    EXPECT_EQ(uses_of({100, 100, 900, 101, 100, 100}), "ftottt");
    EXPECT_EQ(uses_of({100, 100, 900, 101, 800, 100}), "fttttt");
    EXPECT_EQ(uses_of({100, 900}), "ft");
}

TEST(TypicalSteps, ALastStepWithFewerKernelsIsCut) { EXPECT_EQ(uses_of({100, 100, 100, 60}, 30), "fttc"); }

TEST(TypicalSteps, ALateOneOffStepIsFoundInALongRun) {
    StepChooser chooser;
    for (std::int64_t i = 0; i < 10'000; ++i)
        chooser.add({i == 7'000 ? 900 : 100 + i % 3, i == 9'999 ? 10 : 50, i == 0, i == 9'999});
    chooser.finish();
    EXPECT_EQ(chooser.use_of(7'000, false), StepUse::one_off);
    EXPECT_EQ(chooser.use_of(9'999, false), StepUse::cut);
    EXPECT_EQ(chooser.typical_steps(), 9'997);
}

TEST(TypicalSteps, TheVarianceOfASumIsItsLengthTimesThatOfAValue) {
    SumVariance sum{4};
    std::int64_t position = 0;
    for (const std::int64_t value : {2, 4, 4, 10}) sum.add(position++, value);
    EXPECT_DOUBLE_EQ(sum.variance(), 4 * (9 + 1 + 1 + 25) / 3.0);
}

}  // namespace
}  // namespace npupipe::actors::comparing
