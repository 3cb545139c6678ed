#include "commands/running.hpp"

#include "config_state.hpp"
#include "engine/engine.hpp"
#include "engine/thread_pool.hpp"

namespace npupipe::api {

Report run_to_end(const Config& config, core::Outputs& outputs, unsigned threads, const Callbacks& callbacks) {
    constexpr std::chrono::seconds drain_deadline{30};
    const core::Plan plan = ConfigAccess::plan(config);
    outputs.is_concluded_by_caller = true;
    const std::unique_ptr<Executor> pool = core::make_thread_pool(threads);
    core::Engine engine{plan, *pool, &outputs};
    engine.start();
    while (!is_cancelled(callbacks) && !engine.wait_for(callback_period)) {
        const double share = engine.report().progress;
        if (callbacks.on_progress && share >= 0) callbacks.on_progress(share);
    }
    engine.stop(drain_deadline);
    engine.wait();
    return engine.report();
}

Report run_in_scratch(const Config& config, unsigned threads, const Callbacks& callbacks) {
    core::Outputs outputs{{}, {}};
    Report report = run_to_end(config, outputs, threads, callbacks);
    outputs.conclude(report);
    if (!report.succeeded()) throw StartError{report.errors.empty() ? "interrupted" : report.errors.front()};
    return report;
}

}  // namespace npupipe::api
