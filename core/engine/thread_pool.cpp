#include "engine/thread_pool.hpp"

#include <sched.h>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

#include <algorithm>

namespace npupipe::core {
namespace {

class ThreadPool final : public Executor {
public:
    explicit ThreadPool(unsigned threads) : pool_{threads} {}
    ~ThreadPool() override { pool_.join(); }

    void post(std::function<void()> job) override { boost::asio::post(pool_, std::move(job)); }

    Timer post_after(std::chrono::nanoseconds delay, std::function<void()> job) override {
        auto timer = std::make_shared<boost::asio::steady_timer>(pool_, delay);
        timer->async_wait([job = std::move(job)](const boost::system::error_code& cancelled) {
            if (!cancelled) job();
        });
        return timer;
    }

private:
    boost::asio::thread_pool pool_;
};

}  // namespace

unsigned usable_cores() {
    cpu_set_t allowed;
    // It fails only on a host with more cores than a set holds.
    return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

std::unique_ptr<Executor> make_thread_pool(unsigned threads) {
    return std::make_unique<ThreadPool>(threads > 0 ? threads : std::min(usable_cores(), max_default_threads));
}

}  // namespace npupipe::core
