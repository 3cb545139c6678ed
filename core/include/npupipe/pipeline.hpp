// One run of a configuration.
#pragma once

#include <npupipe/config.hpp>
#include <npupipe/executor.hpp>
#include <npupipe/report.hpp>
#include <npupipe/timeout.hpp>

#include <chrono>
#include <memory>

namespace npupipe {

/// Any thread may call any function, also at the same time. But `flush`, `wait`, `wait_for` and the destructor block
/// until jobs of the executor have run: do not call them from a sink, or from the only thread of a shared executor.
class NPUPIPE_EXPORT Pipeline {
public:
    /// Checks the configuration, then opens the inputs and creates the outputs. Throws ConfigError or StartError,
    /// or UsageError if an output would overwrite an input or another output.
    /// It locks its output folders until the run ends. Their files get their final names only then.
    /// It runs on threads of its own. 0 means one for each core, but at most 16.
    explicit Pipeline(const Config& config, unsigned threads = 0);
    /// Runs on the executor, and starts no thread. Throws std::invalid_argument if the executor is null.
    Pipeline(const Config& config, std::shared_ptr<Executor> executor);

    /// The one that is moved from can only be assigned to or destroyed.
    Pipeline(Pipeline&& other) noexcept;
    Pipeline& operator=(Pipeline&& other) noexcept;
    /// Abandons a run that has not ended: its sinks do not finish. Waits for the calls that are under way.
    /// In a forked child, which has none of its threads, it does nothing. No other function may be called there.
    ~Pipeline();

    /// Returns at once. Has an effect only the first time.
    void start();

    /// Returns once all that the sources have delivered so far has reached the sinks, or the run has ended.
    void flush();

    /// Asks the sources to stop and lets the rest drain. Returns at once. What has not finished by the deadline is
    /// abandoned, once its call under way has returned, and fails the run. A later call can bring the deadline forward.
    void stop(Timeout deadline = std::chrono::seconds{10});

    /// For when the work that was profiled has failed: this run replaces no earlier result in its output folders.
    void keep_earlier_results();

    /// Waits until the run has ended, and returns the final report.
    Report wait();
    /// Whether the run ended within the timeout.
    bool wait_for(Timeout timeout);

    /// The account so far.
    Report report() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace npupipe
