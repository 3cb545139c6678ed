// Runs a plan: one actor for each component, joined by bounded queues.
#pragma once

#include <npupipe/executor.hpp>
#include <npupipe/report.hpp>

#include <chrono>
#include <memory>

#include "engine/plan.hpp"

namespace npupipe::core {

class Outputs;
class Run;

/// Any thread may call any function, but an actor must not call `flush`, `wait` or the destructor.
class Engine {
public:
    /// Makes the actors. Throws StartError, naming the component, if one cannot start.
    /// `outputs` gets the files of the sinks, and must outlive the engine.
    Engine(const Plan& plan, std::shared_ptr<Executor> executor, Outputs* outputs = nullptr);
    /// For an executor that outlives the engine.
    Engine(const Plan& plan, Executor& executor, Outputs* outputs = nullptr)
        : Engine{plan, std::shared_ptr<Executor>{std::shared_ptr<void>{}, &executor}, outputs} {}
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
