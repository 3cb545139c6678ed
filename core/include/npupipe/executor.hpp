// Lets a pipeline run on the threads of the embedding program. <npupipe/asio.hpp> has one for Boost.Asio.
#pragma once

#include <npupipe/plugin.h>

#include <chrono>
#include <functional>
#include <memory>

namespace npupipe {

/// Any thread may call it. It must never run a job inside the call that hands it over.
/// One of its own threads may be the last to hold it, so its destructor must not join them.
class NPUPIPE_EXPORT Executor {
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

}  // namespace npupipe
