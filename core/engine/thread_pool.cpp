#include "engine/thread_pool.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

#include <algorithm>
#include <thread>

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

std::unique_ptr<Executor> make_thread_pool(unsigned threads, std::size_t actors) {
    const unsigned cores = std::max(1U, std::thread::hardware_concurrency());
    return std::make_unique<ThreadPool>(threads > 0 ? threads : std::min({cores, static_cast<unsigned>(actors), 8U}));
}

}  // namespace npupipe::core
