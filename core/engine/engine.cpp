#include "engine/engine.hpp"

#include "engine/run.hpp"

namespace npupipe::core {

Engine::Engine(const Plan& plan, std::shared_ptr<Executor> executor, Outputs* outputs)
    : run_{std::make_shared<Run>(std::move(executor), outputs)} {
    run_->build(plan);
}

Engine::~Engine() { run_->abandon_and_wait(); }

void Engine::start() { run_->start(); }

void Engine::flush() { run_->flush(); }

void Engine::stop(std::chrono::nanoseconds deadline) { run_->stop(deadline); }

bool Engine::wait_for(std::chrono::nanoseconds timeout) { return run_->wait(timeout); }

void Engine::wait() { run_->wait(std::nullopt); }

Report Engine::report() const { return run_->report(); }

}  // namespace npupipe::core
