// Each rule's cost, on runs that are small enough to work out by hand. Times are in µs.
#include <gmock/gmock.h>

#include "hosted.hpp"

namespace npupipe::actors {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

class CostOfRule : public testing::Test {
protected:
    static constexpr std::uint32_t caller = 7;

    npupipe_span span(const char* level, const char* name, std::int64_t start, std::int64_t end,
                      std::uint32_t thread = 0) {
        return {.start_ns = 1000 * start,
                .end_ns = 1000 * end,
                .name = run.names.intern(name),
                .level = run.names.intern(level),
                .thread = thread};
    }
    void add_framework(const std::vector<npupipe_span>& spans) {
        for (const npupipe_span& each : spans) run.add(FrameworkSpan{each});
    }
    /// The device waits from 100 to 1100 for a launch of thread 0.
    void add_late_kernel(const npupipe_framework* framework = nullptr) {
        npupipe_task late = run.kernel("late", 1100, 1200, 1100);
        late.framework = framework;
        run.add_all(std::vector{run.kernel("first", 10, 100), late});
    }
    /// A collective with one transfer to another rank, which lasts equally long.
    void add_transfer(std::int64_t start, std::int64_t end, std::uint64_t bytes) {
        const npupipe_communication whole{.name = run.names.intern("hcom_allReduce_")};
        const npupipe_communication part{
            .link = run.names.intern("HCCS"), .bytes = bytes, .remote_rank = 1, .rank_count = 2};
        npupipe_task collective = run.kernel("hcom_allReduce__1_1_1", start, end);
        collective.flags = NPUPIPE_TASK_OPERATOR | NPUPIPE_TASK_COLLECTIVE;
        collective.communication = &whole;
        npupipe_task transfer = run.kernel("Memcpy", start, end);
        transfer.flags = NPUPIPE_TASK_PRIMARY;
        transfer.communication = &part;
        run.add_all(std::vector{collective, transfer});
    }

    std::vector<std::pair<std::string, std::int64_t>> times(const char* table, const char* key) {
        const std::vector<std::string> keys = run.texts(table, key);
        const std::vector<std::int64_t> ns = run.integers(table, "time_ns");
        std::vector<std::pair<std::string, std::int64_t>> rows;
        rows.reserve(keys.size());
        for (std::size_t i = 0; i < keys.size(); ++i) rows.emplace_back(keys[i], (ns[i] + 500) / 1000);
        return rows;
    }
    auto costs() { return times("advice", "rule"); }

    Hosted run{chosen_analyses([](std::string_view name) { return name == "rules" || name == "findings"; })};
};

TEST_F(CostOfRule, AGapIsSplitBetweenOperatorsFunctionsAndGarbageCollection) {
    add_framework({span("torch", "aten::addmm", 200, 300), span("torch", "aten::linear", 150, 400),
                   span("gc", "GC", 700, 1050, 99), span("python", "<built-in function len>", 420, 500),
                   span("python", "train.py(3): step", 50, 1080)});
    add_late_kernel();
    EXPECT_THAT(times("idle_host_work", "name"), ElementsAre(Pair("train.py(3): step", 50 + 300 + 30), Pair("", 350),
                                                             Pair("aten::linear", 250), Pair("", 20)));
    EXPECT_THAT(run.texts("idle_host_work", "kind"), ElementsAre("python", "gc", "operator", "unknown"));
    EXPECT_THAT(costs(), ElementsAre(Pair("garbage_collection", 350)));
    EXPECT_THAT(run.texts("findings", "kind"), Contains("garbage_collection"));
}

TEST_F(CostOfRule, TheWorkIsThatOfTheThreadThatAskedAndSpansMayComeLate) {
    const npupipe_framework asked{.step = NPUPIPE_NONE, .call_thread = caller, .call_ns = 1'060'000};
    add_late_kernel(&asked);
    add_framework({span("torch", "aten::stack", 900, 1000, caller),
                   span("range", "enumerate(DataLoader)#_Iter.__next__", 20, 1010, caller),
                   span("torch", "aten::other", 0, 2000, caller + 1)});
    EXPECT_THAT(costs(), ElementsAre(Pair("data_loader", 1010 - 60)));
    EXPECT_THAT(run.texts("idle_host_work", "name"), Not(Contains("aten::other")));
}

TEST_F(CostOfRule, AQueueThatIsBehindIsNotBlamedOnPython) {
    const npupipe_framework asked{.step = NPUPIPE_NONE, .call_thread = caller, .call_ns = 200'000};
    add_framework({span("torch", "aten::mul", 0, 2000, caller)});
    add_late_kernel(&asked);
    EXPECT_THAT(times("idle_host_work", "kind"), ElementsAre(Pair("queue", 800), Pair("operator", 200)));
}

TEST_F(CostOfRule, OnlyAnOptimizerThatIsNotFusedIsListed) {
    add_framework({span("range", "Optimizer.step#NpuFusedAdam.step", 100, 300),
                   span("range", "Optimizer.step#AdamW.step", 300, 800)});
    add_late_kernel();
    EXPECT_THAT(costs(), ElementsAre(Pair("optimizer_launches", 500)));
}

TEST_F(CostOfRule, WithoutSpansTheHostsWorkHasNoRows) {
    add_late_kernel();
    EXPECT_THAT(times("idle_host_work", "kind"), IsEmpty());
    EXPECT_THAT(costs(), IsEmpty());
}

TEST_F(CostOfRule, ACallCostsOnlyTheTimeInWhichTheDeviceWaited) {
    run.add_all(std::vector{span("acl", "aclopCompileAndExecute", 20, 400), span("runtime", "DevMalloc", 510, 590),
                            span("acl", "aclrtMalloc", 500, 600), span("acl", "aclrtFree", 1150, 1190)});
    add_late_kernel();
    EXPECT_THAT(costs(), ElementsAre(Pair("compilation", 300), Pair("allocation", 100)));
    EXPECT_THAT(run.texts("findings", "finding"), Contains(HasSubstr("300.00 us (25.2% of the run)")));
}

TEST_F(CostOfRule, ASynchronisationCostsAtMostAsLongAsItBlocked) {
    run.add_all(std::vector{span("acl", "aclrtSynchronizeStream", 30, 110, caller),
                            span("acl", "aclrtSynchronizeDevice", 1110, 1210, caller)});
    add_late_kernel();
    EXPECT_THAT(costs(), ElementsAre(Pair("synchronisation", 80)));
}

TEST_F(CostOfRule, ARuleThatCostsUnderOnePercentHasARowButNoFinding) {
    run.add(span("acl", "aclrtMalloc", 500, 505));
    add_late_kernel();
    EXPECT_THAT(costs(), ElementsAre(Pair("allocation", 5)));
    EXPECT_THAT(run.texts("findings", "kind"), Not(Contains("allocation")));
}

TEST_F(CostOfRule, TheAiCpuCostsOnlyWhatNothingHides) {
    std::vector tasks{run.kernel("Unique", 10, 110), run.kernel("Add", 80, 200), run.kernel("Quick", 200, 210)};
    tasks[0].type = tasks[2].type = run.names.intern("AI_CPU");
    tasks[1].stream = 1;
    run.add_all(tasks);
    EXPECT_THAT(costs(), ElementsAre(Pair("ai_cpu", 70)));
}

TEST_F(CostOfRule, OnlyAProductWithAnUnalignedInnerAxisIsListed) {
    for (const std::uint32_t depth : {1000U, 1024U}) {
        const core::Name half = run.names.intern("FLOAT16");
        const std::array<npupipe_tensor, 3> tensors{{{half, nullptr, 0, 2, {100, depth}},
                                                     {half, nullptr, 0, 2, {depth, 512}},
                                                     {half, nullptr, 1, 2, {100, 512}}}};
        npupipe_task task = run.kernel("product", depth, depth + 20);
        task.op_type = run.names.intern("MatMulV2");
        task.tensors = tensors.data();
        task.tensor_count = 3;
        run.add(task);
    }
    EXPECT_THAT(times("advice", "subject"), ElementsAre(Pair("MatMulV2 100,1000;1000,512", 20)));
}

TEST_F(CostOfRule, ATransferCostsItsTimeBeyondTheLinksBestRate) {
    add_transfer(100, 1100, 20'480'000);  // 20.48 GB/s
    add_transfer(2000, 2010, 20'480);     // 1 µs at that rate
    add_transfer(3000, 5000, 20'480'001);
    EXPECT_THAT(costs(), ElementsAre(Pair("small_packets", 9), Pair("unaligned_transfers", 1000)));
}

TEST_F(CostOfRule, ATransferBesideComputingCostsOnlyItsExposedShare) {
    add_transfer(100, 1100, 20'480'000);
    add_transfer(2000, 4000, 20'480'000);
    run.add(run.kernel("product", 2500, 4000));
    EXPECT_THAT(costs(), ElementsAre(Pair("contention", 1000 * 1500 / 3000)));
}

TEST_F(CostOfRule, AnRdmaTransferOfSecondsWasSentAgain) {
    constexpr std::int64_t end = 5'000'000;
    const npupipe_communication whole{.name = run.names.intern("hcom_allReduce_")};
    const npupipe_communication wait{.remote_rank = NPUPIPE_NONE};
    const npupipe_communication send{
        .transport = run.names.intern("RDMA"), .bytes = 18'000'000, .remote_rank = 1, .rank_count = 2};
    std::vector tasks{run.kernel("hcom", 10, end + 10), run.kernel("send", 10, 11), run.kernel("wait", 11, 12),
                      run.kernel("wait", 12, 13),       run.kernel("wait", 13, 14), run.kernel("wait", 14, end + 10)};
    for (npupipe_task& task : tasks) {
        task.flags = NPUPIPE_TASK_PRIMARY;
        task.communication = &wait;
    }
    tasks[0].flags = NPUPIPE_TASK_OPERATOR | NPUPIPE_TASK_COLLECTIVE;
    tasks[0].communication = &whole;
    tasks[1].communication = &send;
    run.add_all(tasks);
    EXPECT_THAT(costs(), ElementsAre(Pair("retransmission", end - 1000)));
}

}  // namespace
}  // namespace npupipe::actors
