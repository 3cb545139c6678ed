// Lets a sink format or compress several batches at once on the run's threads, and write the results in order.
#pragma once

#include <npupipe/plugin.h>

#include <array>
#include <atomic>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace npupipe {

namespace detail {

/// Keeps a message until the thread's next failure. The loader cannot unload a plugin that has a thread-local with a
/// destructor, or a visible static in an inline function: hence the plain array and the attribute.
[[gnu::visibility("hidden")]] inline const char* keep_message(std::string_view message) noexcept {
    thread_local std::array<char, 8192> kept;
    kept[message.copy(kept.data(), kept.size() - 1)] = '\0';
    return kept.data();
}

template <class Call>
const char* guarded(const Call& call) noexcept {
    try {
        call();
        return nullptr;
    } catch (const std::exception& error) {
        return keep_message(error.what());
    } catch (...) {
        return "the sink threw something that is not a std::exception";
    }
}

}  // namespace detail

/// A sink gets it as the second parameter of its constructor. Without threads, each job runs as it is started.
class Threads {
public:
    Threads() = default;
    explicit Threads(const npupipe_threads* raw) : raw_{raw} {}

    /// Null if there are none.
    const npupipe_threads* raw() const { return raw_; }

private:
    const npupipe_threads* raw_ = nullptr;
};

/// `Job` has two functions. `work()` runs at the same time as the sink and as other jobs, so it should change only its
/// own object. `deliver()` follows, for one job at a time, in the order in which they were started. The batch during
/// which a job was started is valid in both. An exception in either comes out of a later `start` or `wait`.
template <class Job>
class Jobs {
public:
    explicit Jobs(Threads threads) : threads_{threads.raw()} {}
    Jobs(const Jobs&) = delete;
    Jobs& operator=(const Jobs&) = delete;
    ~Jobs() {
        if (threads_ != nullptr) threads_->wait(threads_->context);
    }

    /// The job to fill in next. It is one that has been delivered, with its buffers, or else is made of the arguments.
    template <class... Argument>
    Job& next(Argument&&... arguments) {
        if (next_ == nullptr) next_ = &idle_slot();
        if (!next_->job) next_->job = std::make_unique<Job>(std::forward<Argument>(arguments)...);
        return *next_->job;
    }

    /// Starts the job that `next` returned.
    void start() {
        Slot& slot = *std::exchange(next_, nullptr);
        if (threads_ == nullptr) {
            slot.job->work();
            slot.job->deliver();
            return;
        }
        slot.is_busy.store(true, std::memory_order_relaxed);
        const npupipe_job job{work, deliver, &slot};
        check(threads_->start(threads_->context, &job));
    }

    /// Returns when all the sink's jobs have been delivered.
    void wait() {
        if (threads_ != nullptr) check(threads_->wait(threads_->context));
    }

private:
    struct Slot {
        std::unique_ptr<Job> job;
        std::atomic<bool> is_busy{false};
    };

    static void check(const char* failure) {
        if (failure != nullptr) throw std::runtime_error(failure);
    }

    static const char* work(void* slot) noexcept {
        return detail::guarded([&] { static_cast<Slot*>(slot)->job->work(); });
    }

    static const char* deliver(void* data) noexcept {
        Slot& slot = *static_cast<Slot*>(data);
        const char* const failure = detail::guarded([&] { slot.job->deliver(); });
        slot.is_busy.store(false, std::memory_order_release);
        return failure;
    }

    /// The first, so that a run on few threads makes few jobs.
    Slot& idle_slot() {
        for (Slot& slot : slots_) {
            if (!slot.is_busy.load(std::memory_order_acquire)) return slot;
        }
        wait();  // only a failure leaves them all busy, so this throws
        return slots_.front();
    }

    const npupipe_threads* threads_;
    std::array<Slot, NPUPIPE_MAX_JOBS> slots_;
    Slot* next_ = nullptr;
};

}  // namespace npupipe
