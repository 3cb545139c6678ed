// Runs a plan: one actor for each component, joined by bounded queues.
#pragma once

#include <npupipe/report.hpp>

#include <chrono>
#include <memory>

#include "engine/executor.hpp"
#include "engine/plan.hpp"

namespace npupipe::core {

class Run;

/// Any thread may call any function, but an actor must not call `flush`, `wait` or the destructor.
class Engine {
public:
    /// Makes the actors. Throws std::runtime_error, naming the component, if one cannot start.
    /// The executor must outlive the engine.
    Engine(const Plan& plan, Executor& executor);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    /// Abandons a run that has not ended, and waits for the calls that are under way.
    ~Engine();

    /// Has an effect only the first time.
    void start();

    /// Returns once all that the sources have delivered so far has reached the sinks, or the run has ended.
    void flush();

    /// Asks the sources to stop and lets the rest drain. Returns at once. What has not finished by the deadline is
    /// abandoned, and fails the run. A later call can bring the deadline forward.
    void stop(std::chrono::nanoseconds deadline);

    /// Whether the run ended within the timeout. By then every actor has been destroyed.
    bool wait_for(std::chrono::nanoseconds timeout);
    void wait();

    /// The account so far.
    Report report() const;

private:
    std::shared_ptr<Run> run_;
};

}  // namespace npupipe::core
