// Runs pipelines on the embedding program's Boost.Asio executor. Header-only, so it uses that program's Boost.
#pragma once

#include <npupipe/executor.hpp>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include <memory>
#include <utility>

namespace npupipe {
namespace detail {

class AsioExecutor final : public Executor {
public:
    explicit AsioExecutor(boost::asio::any_io_executor executor) : executor_{std::move(executor)} {}

    void post(std::function<void()> job) override { boost::asio::post(executor_, std::move(job)); }

    Timer post_after(std::chrono::nanoseconds delay, std::function<void()> job) override {
        // The handler never touches the timer, so any thread may destroy it.
        auto timer = std::make_shared<boost::asio::steady_timer>(executor_, delay);
        timer->async_wait([job = std::move(job)](const boost::system::error_code& cancelled) {
            if (!cancelled) job();
        });
        return timer;
    }

private:
    boost::asio::any_io_executor executor_;
};

}  // namespace detail

/// For example `asio_executor(io.get_executor())`. The context must keep running until the pipelines are destroyed.
/// A pipeline that waits for input has no job in it, so an io_context needs a work guard.
inline std::shared_ptr<Executor> asio_executor(boost::asio::any_io_executor executor) {
    return std::make_shared<detail::AsioExecutor>(std::move(executor));
}

}  // namespace npupipe
