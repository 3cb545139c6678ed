#include <npupipe/pipeline.hpp>

#include <unistd.h>

#include <algorithm>
#include <stdexcept>
#include <thread>
#include <tuple>

#include "config_state.hpp"
#include "engine/engine.hpp"
#include "timeout.hpp"

namespace npupipe {
namespace {

class ServiceExecutor final : public core::Executor {
public:
    explicit ServiceExecutor(std::shared_ptr<npupipe::Executor> executor) : executor_{std::move(executor)} {}

    void post(std::function<void()> job) override {
        // The job may end the run, and the pipeline be destroyed, before the call returns.
        const std::shared_ptr<npupipe::Executor> kept = executor_;
        kept->post(std::move(job));
    }
    Timer post_after(std::chrono::nanoseconds delay, std::function<void()> job) override {
        return executor_->post_after(delay, std::move(job));
    }

private:
    std::shared_ptr<npupipe::Executor> executor_;
};

unsigned default_threads(const core::Plan& plan) {
    const unsigned cores = std::max(1U, std::thread::hardware_concurrency());
    return std::min({cores, static_cast<unsigned>(plan.size()), 8U});
}

}  // namespace

struct [[gnu::visibility("hidden")]] Pipeline::State {
    State(core::Plan checked, std::unique_ptr<core::Executor> jobs)
        : plan{std::move(checked)}, executor{std::move(jobs)}, engine{plan, *executor} {}

    /// Starting threads can fail as well as making the actors.
    template <class MakeExecutor>
    static std::unique_ptr<State> make(const core::Plan& plan, MakeExecutor make_executor) {
        try {
            return std::make_unique<State>(plan, make_executor());
        } catch (const std::runtime_error& error) {
            throw StartError{error.what()};
        }
    }

    core::Plan plan;  ///< keeps the plugins loaded until the threads have ended
    std::unique_ptr<core::Executor> executor;
    core::Engine engine;
    pid_t process = ::getpid();
};

Pipeline::Pipeline(const Config& config, unsigned threads) {
    const core::Plan plan = config.state_->plan();
    state_ = State::make(plan, [&] { return core::make_thread_pool(threads > 0 ? threads : default_threads(plan)); });
}

Pipeline::Pipeline(const Config& config, std::shared_ptr<Executor> executor) {
    if (!executor) throw std::invalid_argument("the pipeline's executor is null");
    state_ = State::make(config.state_->plan(), [&] { return std::make_unique<ServiceExecutor>(std::move(executor)); });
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

Report Pipeline::wait() {
    state_->engine.wait();
    return report();
}

bool Pipeline::wait_for(Timeout timeout) { return state_->engine.wait_for(api::capped(timeout)); }

Report Pipeline::report() const { return state_->engine.report(); }

}  // namespace npupipe
