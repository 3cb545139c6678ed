#include "engine/job_queue.hpp"

#include <utility>

namespace npupipe::core {

const char* JobQueue::start(const npupipe_job& job, BatchRef input) {
    Lock lock{mutex_};
    jobs_.push_back({job, std::move(input)});
    if (!executor_) return help_until(lock, 0);
    lock.unlock();
    executor_->post([queue = shared_from_this()] { queue->help(); });
    lock.lock();
    return help_until(lock, NPUPIPE_MAX_JOBS - 1);
}

const char* JobQueue::wait() {
    Lock lock{mutex_};
    return help_until(lock, 0);
}

void JobQueue::cancel() {
    executor_.reset();
    Lock lock{mutex_};
    is_cancelled_ = true;
    help_until(lock, 0);
}

// Whoever ends a piece of work then delivers all that is due, unless another thread is delivering and will do so.
void JobQueue::help() {
    Lock lock{mutex_};
    work(lock);
    while (deliver(lock)) continue;
}

const char* JobQueue::help_until(Lock& lock, std::size_t most_unfinished) {
    while (jobs_.size() > most_unfinished) {
        if (!work(lock)) changed_.wait(lock);
        while (deliver(lock)) continue;
    }
    return failure_ ? failure_->c_str() : nullptr;
}

bool JobQueue::work(Lock& lock) {
    if (begun_ == jobs_.size()) return false;
    Job& job = jobs_[begun_++];
    call(lock, job.calls.work, job.calls.data);
    job.has_worked = true;
    return true;
}

bool JobQueue::deliver(Lock& lock) {
    if (is_delivering_ || jobs_.empty() || !jobs_.front().has_worked) return false;
    is_delivering_ = true;
    call(lock, jobs_.front().calls.deliver, jobs_.front().calls.data);
    is_delivering_ = false;
    jobs_.pop_front();
    --begun_;
    changed_.notify_one();
    return true;
}

void JobQueue::call(Lock& lock, const char* (*function)(void*), void* data) {
    if (function == nullptr || failure_ || is_cancelled_) return;
    lock.unlock();
    const char* const message = function(data);
    lock.lock();
    if (message != nullptr && !failure_) failure_ = message;
}

}  // namespace npupipe::core
