// Where actors run. This keeps Asio out of the engine's headers, and lets tests choose the order of events.
#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace npupipe::core {

/// Any thread may call it. It never runs a job inside the call that hands it over.
class Executor {
public:
    /// Cancels its job when destroyed, unless that is already on its way.
    using Timer = std::shared_ptr<void>;

    Executor() = default;
    Executor(const Executor&) = delete;
    Executor& operator=(const Executor&) = delete;
    virtual ~Executor() = default;

    virtual void post(std::function<void()> job) = 0;
    virtual Timer post_after(std::chrono::nanoseconds delay, std::function<void()> job) = 0;
};

/// A Boost.Asio thread pool. Destroying it waits for the jobs that are left.
std::unique_ptr<Executor> make_thread_pool(unsigned threads);

}  // namespace npupipe::core
