// Pipelines inside a service: several at once, on its executor, called from its threads, over and over.
#include <gmock/gmock.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>
#include <npupipe/asio.hpp>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <future>
#include <thread>

#include "api/simulated.hpp"
#include "support/files.hpp"

namespace npupipe::test {
namespace {

using namespace std::chrono_literals;
using testing::IsEmpty;

/// An io_context with two threads.
struct Service {
    boost::asio::io_context io;
    std::jthread first;
    std::jthread second;
    boost::asio::executor_work_guard<boost::asio::io_context::executor_type> guard{io.get_executor()};

    Service() {
        first = std::jthread{[this] { io.run(); }};
        second = std::jthread{[this] { io.run(); }};
    }
};

/// What a run delivers, folded into one number.
struct Digest final : Sink {
    std::uint64_t value = 0;

    void on_tasks(Batch<Task> tasks) override {
        for (const Task task : tasks)
            value = value * 31 + std::hash<std::string_view>{}(task.name()) + task.raw().end_ns;
    }
};

std::ptrdiff_t entries_in(const char* folder) {
    return std::distance(std::filesystem::directory_iterator{folder}, std::filesystem::directory_iterator{});
}

TEST(Service, PipelinesSideBySideGiveWhatEachGivesAlone) {
    Service service;
    constexpr int count = 6;
    std::vector<std::shared_ptr<Digest>> digests;
    std::vector<Pipeline> pipelines;
    pipelines.reserve(count);
    const auto config = [&](int seed) {
        const auto digest = digests.emplace_back(std::make_shared<Digest>());
        return simulated(4000, {{"seed", seed}}).add_sink("digest", digest, {"timed"});
    };
    for (int seed = 0; seed < count; ++seed) {
        pipelines.push_back(seed % 2 == 0 ? Pipeline{config(seed), 2}
                                          : Pipeline{config(seed), asio_executor(service.io.get_executor())});
    }
    for (Pipeline& pipeline : pipelines) pipeline.start();
    for (Pipeline& pipeline : pipelines) EXPECT_THAT(pipeline.wait().errors, IsEmpty());

    for (int seed = 0; seed < count; ++seed) {
        Pipeline alone{config(seed), 1};
        alone.start();
        alone.wait();
        EXPECT_EQ(digests[seed]->value, digests.back()->value);
    }
    EXPECT_NE(digests[0]->value, digests[1]->value);
}

TEST(Service, ASharedExecutorRunsTheSinksAndIsLeftWithoutJobs) {
    Service service;
    std::promise<bool> inside;
    std::once_flag once;
    const auto look = [&](Batch<Task> /*tasks*/) {
        std::call_once(once, [&] { inside.set_value(service.io.get_executor().running_in_this_thread()); });
    };
    Pipeline pipeline{simulated(0, {{"paced", true}}).add_sink("look", look, {"timed"}),
                      asio_executor(service.io.get_executor())};
    pipeline.start();
    EXPECT_TRUE(inside.get_future().get());
    pipeline.stop(24h);  // a timer that stayed behind would keep the service's threads from ending
    EXPECT_THAT(pipeline.wait().errors, IsEmpty());
}

TEST(Service, ManyThreadsMayCallEveryFunctionAtOnce) {
    const auto counter = std::make_shared<Counter>();
    const Config config = simulated(0).add_sink("count", counter, {"timed"});
    Pipeline pipeline{config, 3};
    const auto use = [&] {
        EXPECT_THAT(config.validate(), IsEmpty());
        pipeline.start();
        counter->tasks.wait(0);
        std::uint64_t seen = 0;
        for (int round = 0; round < 3; ++round) {
            pipeline.flush();
            EXPECT_GE(pipeline.report().tasks, seen);
            seen = pipeline.report().tasks;
            pipeline.wait_for(0s);
        }
        pipeline.stop(24h);
        return pipeline.wait();
    };
    std::vector<std::future<Report>> callers(6);
    for (auto& caller : callers) caller = std::async(std::launch::async, use);
    for (auto& caller : callers) {
        const Report report = caller.get();
        EXPECT_THAT(report.errors, IsEmpty());
        EXPECT_EQ(report.tasks, counter->tasks);
    }
    EXPECT_GE(counter->flushes, 1);
    EXPECT_EQ(counter->finishes, 1);
}

TEST(Service, DestroyingARunningPipelineReleasesItsSinksUnfinished) {
    Service service;
    const auto counter = std::make_shared<Counter>();
    {
        Pipeline pipeline{simulated(0).add_sink("count", counter, {"timed"}), asio_executor(service.io.get_executor())};
        pipeline.start();
        counter->tasks.wait(0);
    }
    service.guard.reset();
    service.first.join();
    EXPECT_EQ(counter->finishes, 0);
    EXPECT_EQ(counter.use_count(), 1);
}

TEST(Service, NoSinkIsCalledPastTheDeadlineEvenIfItHasTheOnlyThread) {
    std::promise<void> entered;
    std::promise<void> stopped;
    int calls = 0;
    const auto slow = [&](Batch<Span> /*spans*/) {
        if (++calls > 1) return;
        entered.set_value();
        stopped.get_future().wait();
    };
    Pipeline pipeline{simulated(0).add_sink("slow", slow, {"timed"}), 1};
    pipeline.start();
    entered.get_future().wait();
    pipeline.stop(0s);
    stopped.set_value();
    EXPECT_THAT(pipeline.wait().errors, testing::Contains(testing::StartsWith("slow: did not finish")));
    EXPECT_EQ(calls, 1);
}

TEST(Service, TheLargestDurationOfAnyUnitMeansNoLimit) {
    const auto counter = std::make_shared<Counter>();
    Pipeline pipeline{simulated(0).add_sink("count", counter, {"timed"})};
    pipeline.start();
    pipeline.stop(std::chrono::seconds::max());
    EXPECT_TRUE(pipeline.wait_for(std::chrono::hours::max()));
    EXPECT_THAT(pipeline.report().errors, IsEmpty());
    EXPECT_EQ(counter->finishes, 1);
}

TEST(Service, AForkedChildCanDestroyARunningPipeline) {
    std::optional<Pipeline> pipeline{
        simulated(0, {{"paced", true}}).add_sink("count", std::make_shared<Counter>(), {"timed"})};
    pipeline->start();
    const pid_t child = ::fork();
    if (child == 0) {
        ::alarm(60);
        pipeline.reset();
        ::_exit(0);
    }
    int status = -1;
    ::waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

TEST(Service, TenThousandStartsAndStopsLeakNothing) {
    const TempDir dir;
    const auto counter = std::make_shared<Counter>();
    Pipeline saving{simulated(20, {{"save", dir / "capture"}}).add_sink("count", counter, {"timed"})};
    saving.start();
    saving.wait();

    // Most runs are of the cheapest kind, to keep this quick under the sanitizers.
    const auto describe = [&](int run, CaptureFeed& feed) {
        if (run % 25 == 0) return simulated(0, {{"paced", true}});
        Config config;
        if (run % 25 != 1) return add_transforms(config.add_source("npu", feed), {"npu"});
        config.add_source("host", "task_track", {{"path", dir / "capture"}})
            .add_source("device", "soc_log", {{"path", dir / "capture"}})
            .add_sink("lines", "jsonl", {"timed"}, {{"dir", dir / "out"}});
        return add_transforms(config, {"host", "device"});
    };
    const auto cycle = [&](Service& service, int times) {
        for (int run = 0; run < times; ++run) {
            CaptureFeed feed;
            const Config config = describe(run, feed).add_sink("count", counter, {"timed"});
            Pipeline pipeline =
                run % 2 == 0 ? Pipeline{config, 2} : Pipeline{config, asio_executor(service.io.get_executor())};
            pipeline.start();
            pipeline.stop(24h);
            ASSERT_THAT(pipeline.wait().errors, IsEmpty());
        }
        // What a thread's malloc cache holds counts as in use until the thread ends.
        service.guard.reset();
        service.first.join();
        service.second.join();
    };
    // Under a sanitizer this is 0, and the sanitizer looks for leaks.
    const auto heap = [] {
        const struct mallinfo2 usage = ::mallinfo2();
        return usage.uordblks + usage.hblkhd;
    };
    {
        Service warming_up;
        cycle(warming_up, 100);
    }
    const std::ptrdiff_t threads = entries_in("/proc/self/task");
    const std::ptrdiff_t descriptors = entries_in("/proc/self/fd");
    const std::size_t bytes = heap();

    std::optional<Service> service{std::in_place};
    cycle(*service, 10'000);
    EXPECT_LT(heap(), bytes + 160'000);  // half of the smallest allocation, each time
    service.reset();
    EXPECT_EQ(counter->finishes, 10'101);
    EXPECT_LE(entries_in("/proc/self/task"), threads + 2);  // the last two may be listed for a moment after their join
    EXPECT_EQ(entries_in("/proc/self/fd"), descriptors);
}

}  // namespace
}  // namespace npupipe::test
