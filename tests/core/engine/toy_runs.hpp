// Runs a toy pipeline, on threads or in an order that a seed decides.
#pragma once

#include <gtest/gtest.h>

#include <numeric>

#include "core/engine/toy_pipeline.hpp"

namespace npupipe::test {

inline constexpr std::int64_t endless = -1;
inline constexpr std::chrono::seconds patience{120};  // only turns a hang into a failure

inline std::vector<std::int64_t> up_to(std::size_t count) {
    std::vector<std::int64_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

/// A pipeline running on a real pool.
struct Threaded {
    explicit Threaded(const ToyPipeline& pipeline, unsigned threads = 3)
        : pool{core::make_thread_pool(threads)}, engine{pipeline.plan, *pool} {
        engine.start();
    }

    Report finish() {
        EXPECT_TRUE(engine.wait_for(patience));
        return engine.report();
    }

    std::unique_ptr<Executor> pool;
    core::Engine engine;
};

/// Runs a pipeline until nothing is scheduled. If it has not ended by then, it is deadlocked or lost a wake-up.
inline Report run_shuffled(const ToyPipeline& pipeline, unsigned seed) {
    ShuffledExecutor executor{seed};
    core::Engine engine{pipeline.plan, executor};
    engine.start();
    executor.run();
    if (!engine.wait_for({})) {
        ADD_FAILURE() << "stuck, with seed " << seed;
        engine.stop({});
        executor.fire_timers();
        executor.run();
    }
    return engine.report();
}

}  // namespace npupipe::test
