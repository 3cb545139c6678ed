// The jobs of a sink, as its author uses them: through <npupipe/jobs.hpp>, the C ABI and the engine's queue.
#include <gmock/gmock.h>
#include <npupipe/sink.hpp>

#include <thread>

#include "core/engine/toy_runs.hpp"
#include "plugin/sink_component.hpp"

namespace npupipe::test {
namespace {

using testing::ElementsAre;

/// What a test makes the jobs do, and what they did.
struct Script {
    std::function<void(std::int64_t)> work = [](std::int64_t) {};
    std::function<void(std::int64_t)> deliver = [](std::int64_t) {};
    std::vector<std::int64_t> delivered;
    std::atomic<std::size_t> deliveries{0};
    int jobs_made = 0;
};

Script* script = nullptr;  // a sink gets nothing but its options

/// It reads its batch only later, on whatever thread.
struct CopyJob {
    CopyJob() { ++script->jobs_made; }

    void work() {
        script->work(span->start_ns);
        number = span->start_ns;
    }
    void deliver() const {
        script->deliver(span->start_ns);
        script->delivered.push_back(number);
        ++script->deliveries;
    }

    const npupipe_span* span = nullptr;
    std::int64_t number = -1;
};

/// Copies each number in a job of its own, and never waits for one.
npupipe_sink_type copying_sink() {
    using CopyJobs = Jobs<CopyJob>;
    npupipe_sink_type type{.size = sizeof(npupipe_sink_type), .kinds = 1U << NPUPIPE_KIND_SPAN, .name = "copying"};
    type.create_with_threads = [](const npupipe_value*, const npupipe_threads* threads, void** sink) -> const char* {
        *sink = new CopyJobs{Threads{threads}};
        return nullptr;
    };
    type.consume = [](void* sink, const npupipe_batch* batch) {
        return detail::guarded([&] {
            CopyJobs& jobs = *static_cast<CopyJobs*>(sink);
            jobs.next().span = static_cast<const npupipe_span*>(batch->data);
            jobs.start();
        });
    };
    type.destroy = [](void* sink) { delete static_cast<CopyJobs*>(sink); };
    return type;
}

class SinkJobs : public testing::Test {
protected:
    SinkJobs() { script = &jobs; }

    void copy(std::int64_t count) {
        pipeline.source("source", numbers(count));
        pipeline.plan.push_back({"copy", core::sink_component(copying_sink(), nullptr), {}, {0}, {4}});
    }

    Script jobs;
    ToyPipeline pipeline;
};

void throw_at_twenty(std::int64_t number) {
    if (number == 20) throw std::runtime_error("disk on fire");
}

TEST_F(SinkJobs, AreDeliveredInOrderWithAnyNumberOfThreads) {
    jobs.work = [](std::int64_t number) {
        if (number % 50 == 0) std::this_thread::sleep_for(std::chrono::microseconds{200});
    };
    copy(3000);
    for (const unsigned threads : {1, 2, 16}) {
        jobs.delivered.clear();
        jobs.jobs_made = 0;
        EXPECT_TRUE((Threaded{pipeline, threads}.finish().complete()));
        EXPECT_EQ(jobs.delivered, up_to(3000)) << threads;
        EXPECT_LE(jobs.jobs_made, NPUPIPE_MAX_JOBS);
    }
}

TEST_F(SinkJobs, AreDeliveredInOrderInAnyOrderOfEvents) {
    copy(100);
    for (unsigned seed = 0; seed < 100; ++seed) {
        jobs.delivered.clear();
        run_shuffled(pipeline, seed);
        ASSERT_EQ(jobs.delivered, up_to(100)) << seed;
    }
}

TEST_F(SinkJobs, WorkSideBySide) {
    std::atomic<int> begun{0};
    std::atomic<int> met_the_others{0};
    const auto give_up = std::chrono::steady_clock::now() + patience / 2;
    jobs.work = [&](std::int64_t) {
        ++begun;
        while (begun < 3 && std::chrono::steady_clock::now() < give_up) std::this_thread::yield();
        met_the_others += begun == 3 ? 1 : 0;
    };
    copy(3);
    Threaded{pipeline, 4}.finish();
    EXPECT_EQ(met_the_others, 3);
    EXPECT_EQ(jobs.delivered, up_to(3));
}

TEST_F(SinkJobs, AFailedWorkFailsTheSinkAndNothingAfterItIsDelivered) {
    jobs.work = throw_at_twenty;
    copy(endless);
    EXPECT_THAT(Threaded{pipeline}.finish().errors, ElementsAre("copy: disk on fire"));
    EXPECT_LE(jobs.delivered.size(), 20U);
    EXPECT_EQ(jobs.delivered, up_to(jobs.delivered.size()));
}

TEST_F(SinkJobs, TheFailureOfTheLastDeliveryIsNotMissed) {
    jobs.deliver = throw_at_twenty;
    copy(21);
    EXPECT_THAT(Threaded{pipeline}.finish().errors, ElementsAre("copy: disk on fire"));
    EXPECT_EQ(jobs.delivered, up_to(20));
}

TEST_F(SinkJobs, AFlushWaitsForThemAndAnAbandonedRunLeavesNoneBehind) {
    jobs.work = [](std::int64_t) { std::this_thread::sleep_for(std::chrono::microseconds{50}); };
    copy(endless);
    const auto pool = core::make_thread_pool(3);
    std::optional<core::Engine> engine{std::in_place, pipeline.plan, *pool};
    engine->start();
    for (int round = 0; round < 50; ++round) {
        const std::uint64_t sent = engine->report().components[0].out;
        engine->flush();
        ASSERT_GE(jobs.deliveries, sent);
    }
    engine.reset();
    const std::size_t at_end = jobs.deliveries;
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
    EXPECT_EQ(jobs.deliveries, at_end);
}

TEST_F(SinkJobs, WithoutThreadsEachRunsAsItIsStarted) {
    Jobs<CopyJob> alone{Threads{}};
    const npupipe_span span{.start_ns = 7};
    alone.next().span = &span;
    alone.start();
    EXPECT_THAT(jobs.delivered, ElementsAre(7));
}

}  // namespace
}  // namespace npupipe::test
