// Runs the jobs of one actor on the run's threads: their work side by side, and their deliveries in order.
#pragma once

#include <npupipe/plugin.h>
#include <npupipe/executor.hpp>

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "record/batch.hpp"

namespace npupipe::core {

/// A thread that would wait for a job that nobody has begun runs it instead. So it waits only for jobs that are under
/// way, and one thread is enough. The actor calls the functions, one at a time.
class JobQueue : public std::enable_shared_from_this<JobQueue> {
public:
    /// Without an executor, each job runs as it is started.
    explicit JobQueue(std::shared_ptr<Executor> executor) : executor_{std::move(executor)} {}

    // These two return the message of the first job that failed, or null. No job runs after that one.
    /// Returns once fewer than NPUPIPE_MAX_JOBS are unfinished. `input` lasts as long as the job.
    const char* start(const npupipe_job& job, BatchRef input);
    const char* wait();

    /// Drops the jobs that have not been delivered, and waits for the calls that are under way. The actor must
    /// call it at its end.
    void cancel();

private:
    using Lock = std::unique_lock<std::mutex>;

    struct Job {
        npupipe_job calls;
        BatchRef input;
        bool has_worked = false;
    };

    /// The turn of another thread.
    void help();
    const char* help_until(Lock& lock, std::size_t most_unfinished);
    // Each returns whether there was something to do.
    bool work(Lock& lock);
    bool deliver(Lock& lock);
    void call(Lock& lock, const char* (*function)(void*), void* data);

    std::shared_ptr<Executor> executor_;  ///< until `cancel`, since what is posted to it holds this queue

    std::mutex mutex_;  ///< guards all below
    std::condition_variable changed_;
    std::deque<Job> jobs_;   ///< that are unfinished, in order
    std::size_t begun_ = 0;  ///< how many of them, from the front
    bool is_delivering_ = false;
    bool is_cancelled_ = false;
    std::optional<std::string> failure_;
};

}  // namespace npupipe::core
