#include <npupipe/pipeline.hpp>

#include <unistd.h>

#include <stdexcept>
#include <tuple>

#include "config_state.hpp"
#include "engine/engine.hpp"
#include "engine/thread_pool.hpp"
#include "results/outputs.hpp"
#include "timeout.hpp"

namespace npupipe {

struct [[gnu::visibility("hidden")]] Pipeline::State {
    State(const Config::State& config, unsigned threads, const std::shared_ptr<Executor>& executor)
        : plan{config.plan()},
          outputs{{.force = config.force}, config.stats_files},
          pool{executor ? nullptr : core::make_thread_pool(threads)},
          engine{plan, executor ? executor : std::shared_ptr<Executor>{std::shared_ptr<void>{}, pool.get()}, &outputs} {
    }

    /// Starting threads and writing files can fail as well as making the actors.
    static std::unique_ptr<State> make(const Config& config, unsigned threads,
                                       const std::shared_ptr<Executor>& executor) {
        try {
            return std::make_unique<State>(*config.state_, threads, executor);
        } catch (const Error&) {
            throw;
        } catch (const std::runtime_error& error) {
            throw StartError{error.what()};
        }
    }

    core::Plan plan;  ///< keeps the plugins loaded until the threads have ended
    core::Outputs outputs;
    std::unique_ptr<Executor> pool;  ///< the engine does not share it, since its own threads must not destroy it
    core::Engine engine;
    pid_t process = ::getpid();
};

Pipeline::Pipeline(const Config& config, unsigned threads) : state_{State::make(config, threads, nullptr)} {}

// NOLINTNEXTLINE(performance-unnecessary-value-param): programs are built against this signature
Pipeline::Pipeline(const Config& config, std::shared_ptr<Executor> executor) {
    if (!executor) throw std::invalid_argument("the pipeline's executor is null");
    state_ = State::make(config, 0, executor);
}

Pipeline::Pipeline(Pipeline&& other) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&& other) noexcept = default;

Pipeline::~Pipeline() {
    // A forked child that calls exit() would wait for threads that it does not have.
    if (state_ && state_->process != ::getpid()) std::ignore = state_.release();
}

void Pipeline::start() { state_->engine.start(); }

void Pipeline::flush() { state_->engine.flush(); }

void Pipeline::stop(Timeout deadline) { state_->engine.stop(api::capped(deadline)); }

void Pipeline::keep_earlier_results() { state_->outputs.spares_results = true; }

Report Pipeline::wait() {
    state_->engine.wait();
    return report();
}

bool Pipeline::wait_for(Timeout timeout) { return state_->engine.wait_for(api::capped(timeout)); }

Report Pipeline::report() const { return state_->engine.report(); }

}  // namespace npupipe
