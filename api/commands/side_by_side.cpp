#include "commands/side_by_side.hpp"

#include <npupipe/export.hpp>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <numeric>
#include <thread>
#include <utility>

#include "commands/running.hpp"
#include "engine/thread_pool.hpp"

namespace npupipe::api {
namespace {

class Workers {
public:
    Workers(const SideBySide& jobs, const RunOptions& run) : jobs_{jobs}, run_{run}, shares_(jobs.count) {}

    bool run() {
        const unsigned threads = run_.threads != 0 ? run_.threads : core::usable_cores();
        const auto workers = static_cast<unsigned>(std::min<std::size_t>(
            {threads, std::max(jobs_.memory_mib / ExportOptions::mib_of_profile, 1U), jobs_.count}));
        working_ = workers;
        std::vector<std::jthread> pool(workers);
        try {
            for (std::jthread& thread : pool)
                thread = std::jthread{&Workers::work, this, std::min(threads / workers, core::max_default_threads)};
            watch();
        } catch (...) {
            is_stopping_ = true;
            throw;
        }
        return is_stopping_.load() || is_cancelled(run_.callbacks);
    }

private:
    void work(unsigned threads) {
        for (std::size_t i = next_++; i < jobs_.count && !is_stopping_.load(); i = next_++) {
            jobs_.work(i, threads, {[&](double share) { shares_[i] = share; }, [&] { return is_stopping_.load(); }});
            shares_[i] = 1;
            const std::scoped_lock lock{mutex_};
            ended_.push_back(i);
            changed_.notify_one();
        }
        const std::scoped_lock lock{mutex_};
        --working_;
        changed_.notify_one();
    }

    /// Makes the callbacks until the workers have ended.
    void watch() {
        const Callbacks& callbacks = run_.callbacks;
        std::size_t told = 0;
        for (bool is_over = false; !is_over;) {
            if (is_cancelled(callbacks)) is_stopping_ = true;
            std::unique_lock lock{mutex_};
            changed_.wait_for(lock, callback_period, [this] { return working_ == 0 || !ended_.empty(); });
            const std::vector<std::size_t> ended = std::exchange(ended_, {});
            is_over = working_ == 0;
            lock.unlock();
            for (const std::size_t index : ended) jobs_.on_ended(index, ++told);
            if (ended.empty() && callbacks.on_progress)
                callbacks.on_progress(std::accumulate(shares_.begin(), shares_.end(), 0.0) /
                                      static_cast<double>(shares_.size()));
        }
    }

    const SideBySide& jobs_;
    const RunOptions& run_;
    std::vector<std::atomic<double>> shares_;
    std::atomic<std::size_t> next_ = 0;
    std::atomic<bool> is_stopping_ = false;

    std::mutex mutex_;  ///< guards all below
    std::condition_variable changed_;
    std::vector<std::size_t> ended_;
    unsigned working_ = 0;
};

}  // namespace

bool run_side_by_side(const SideBySide& jobs, const RunOptions& run) { return Workers{jobs, run}.run(); }

}  // namespace npupipe::api
