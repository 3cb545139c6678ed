// The figures of operators, and the findings and advice that come from them.
#include <gmock/gmock.h>

#include "actors/analysis/hosted.hpp"
#include "answers/advice.hpp"
#include "answers/operator_names.hpp"

namespace npupipe::actors {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// Times are in µs.
void run_on(Hosted& run, const char* type, std::uint32_t stream, const char* name, std::int64_t start,
            std::int64_t end) {
    npupipe_task task = run.kernel(name, start, end);
    task.type = run.names.intern(type);
    task.stream = stream;
    run.add(task);
}

TEST(OperatorCalls, JoinAiCpuTasksWithTheKernelThatTheyRunBeside) {
    Hosted run{"findings"};
    for (const std::int64_t at : {100, 200, 300}) {
        // In the last call, the kernel starts first.
        if (at == 300) run_on(run, "KERNEL_MIX_AIC", 3, "pypto", at, at + 70);
        run_on(run, "KERNEL_AICPU", 1, "pypto", at, at + 60);
        run_on(run, "KERNEL_AICPU", 2, "pypto", at + 5, at + 80);
        if (at != 300) run_on(run, "KERNEL_MIX_AIC", 3, "pypto", at + 20, at + 70);
    }
    EXPECT_THAT(run.integers("operators", "count"), ElementsAre(3));
    EXPECT_THAT(run.integers("operators", "tasks"), ElementsAre(9));
    for (const char* id : {"total_time_ns", "busy_ns", "non_overlapped_ns"}) {
        EXPECT_THAT(run.integers("operators", id), ElementsAre(240'000)) << id;
    }
    EXPECT_THAT(run.texts("findings", "advice"), Contains(HasSubstr("AI CPU tasks run beside its kernel")));
}

TEST(OperatorCalls, StayApartIfTheyOverlapOnOneKindOfProcessor) {
    for (const char* type : {"AI_CORE", "AI_CPU"}) {
        Hosted run{"findings"};
        run_on(run, type, 1, "Cast", 100, 160);
        run_on(run, type, 2, "Cast", 120, 200);
        EXPECT_THAT(run.integers("operators", "count"), ElementsAre(2));
        EXPECT_THAT(run.integers("operators", "total_time_ns"), ElementsAre(140'000));
        EXPECT_THAT(run.integers("operators", "busy_ns"), ElementsAre(100'000));
        EXPECT_THAT(run.texts("findings", "finding"), Contains(HasSubstr("takes 100.00 us, 100.0% of the run")));
    }
}

TEST(OperatorFigures, AreDurationsThatCallsHad) {
    Hosted run{"operators"};
    for (std::int64_t i = 0; i < 291; ++i) run.add(run.kernel("MatMul", 1000 * i, 1000 * i + (i < 3 ? 634 : 27)));
    for (std::int64_t i = 300; i < 304; ++i) run.add(run.kernel("Two", 1000 * i, 1000 * i + (i % 2 == 0 ? 10 : 90)));
    for (std::int64_t i = 400; i < 402; ++i) run.add(run.kernel("Near", 1000 * i, 1000 * i + 40 + i % 2));
    EXPECT_THAT(run.integers("operators", "p99_ns"), ElementsAre(634'000, 90'000, 41'000));
    EXPECT_THAT(run.integers("operators", "max_ns"), ElementsAre(634'000, 90'000, 41'000));
    EXPECT_THAT(run.integers("operators", "median_ns"), ElementsAre(27'000, 10'000, 40'500));
}

TEST(OperatorTypes, ComeFromTheNameOnlyWhereItIsCertain) {
    EXPECT_EQ(type_in_name("aclnnMul_TransposeAiCore_Transpose"), "Transpose");
    EXPECT_EQ(type_in_name("trans_TransData_12"), "TransData");
    for (const char* name :
         {"PYPTO_mul_kernel_2d", "triton_add_kernel", "trans_pose_kernel", "AxpyV2115", "aclnnAdd"}) {
        EXPECT_EQ(type_in_name(name), "") << name;
    }
}

TEST(OperatorFindings, AddUpATypesNamesAndQuoteSharesOfTheRun) {
    Hosted run{"findings"};
    // Each name has 8% of the operators' time, which is too little for a finding.
    std::int64_t at = 0;
    for (const char* api : {"Cat", "Mul", "Neg"}) {
        run.add(run.kernel(fmt::format("aclnn{}_TransposeAiCore_Transpose", api).c_str(), at + 10, at + 90));
        at += 100;
    }
    run.add(run.kernel("user_kernel", 1250, 2010));
    EXPECT_THAT(run.texts("operator_types", "op_type"), ElementsAre("Transpose"));
    EXPECT_THAT(run.texts("findings", "finding"),
                AllOf(Contains(AllOf(HasSubstr("Transpose (under 3 names"), HasSubstr("240.00 us, 12.0% of the run"))),
                      Contains(HasSubstr("user_kernel takes 760.00 us, 38.0% of the run"))));
}

class Advice : public testing::Test {
protected:
    std::string on_operator(bool counts_pipes = false) const {
        return Adviser{capture, settings, counts_pipes}.on_operator(totals, std::nullopt);
    }
    std::string on_steps() const { return Adviser{capture, settings, false}.on_inferred_steps(); }

    core::Names names;
    npupipe_capture capture{.flags = NPUPIPE_CAPTURE_TORCH};
    ProfilerSettings settings;
    OperatorTotals totals{.durations = {.count = 1, .total_ns = 100}};
};

TEST_F(Advice, AsksForLevel1WithTheCountersUnlessItIsOn) {
    settings.level = 0;
    EXPECT_THAT(on_operator(), AllOf(HasSubstr("Level1 and aic_metrics"), Not(HasSubstr("msprof"))));
    settings.level = 1;
    settings.metric_group = names.intern("Memory");
    EXPECT_THAT(on_operator(), AllOf(HasSubstr("aic_metrics"), HasSubstr("counted Memory"), Not(HasSubstr("Level1"))));
}

TEST_F(Advice, DoesNotAskForCountersThatWereCollected) {
    settings.metric_group = names.intern("PipeUtilization");
    capture.flags |= NPUPIPE_CAPTURE_IMPORTED;
    EXPECT_THAT(on_operator(), AllOf(HasSubstr("this file lacks them"), Not(HasSubstr("aic_metrics"))));
}

TEST_F(Advice, SpeaksOfTheAiCpuOnlyForAnOperatorThatRanThere) {
    EXPECT_THAT(on_operator(true), Not(HasSubstr("AI CPU")));
    totals.ai_cpu_ns = 100;
    EXPECT_THAT(on_operator(true), HasSubstr("It runs on the AI CPU"));
    EXPECT_THAT(on_operator(false), HasSubstr("It runs on the AI CPU"));
}

TEST_F(Advice, OnLateLaunchesFitsTheCallThatHeldThemUp) {
    const Adviser adviser{capture, settings, true};
    EXPECT_THAT(adviser.on_late_launches("aclopCompileAndExecute"), HasSubstr("jit_compile=False"));
    EXPECT_THAT(adviser.on_late_launches("aclrtSynchronizeStream"), HasSubstr("That call blocks"));
    EXPECT_THAT(adviser.on_late_launches("aclrtMalloc"), HasSubstr("Reuse memory"));
    EXPECT_THAT(adviser.on_late_launches(""), HasSubstr("the host's code"));
}

TEST_F(Advice, NamesNoSettingOfTheNpuForAGpu) {
    capture.flags = NPUPIPE_CAPTURE_GPU;
    EXPECT_THAT(on_operator() + on_steps(), AllOf(Not(HasSubstr("aic")), Not(HasSubstr("aclprof"))));
}

TEST_F(Advice, NamesWhatKeptStepFromMarkingSteps) {
    settings.has_schedule = true;
    settings.has_cpu_activity = false;
    EXPECT_THAT(on_steps(), AllOf(HasSubstr("add ProfilerActivity.CPU"), Not(HasSubstr("schedule"))));
    settings.has_schedule = false;
    settings.has_cpu_activity = true;
    EXPECT_THAT(on_steps(), AllOf(HasSubstr("a schedule"), Not(HasSubstr("ProfilerActivity"))));
    settings.has_cpu_activity = false;
    EXPECT_THAT(on_steps(), AllOf(HasSubstr("a schedule"), HasSubstr("ProfilerActivity.CPU")));
}

}  // namespace
}  // namespace npupipe::actors
