#include "signals.hpp"

#include <atomic>
#include <chrono>
#include <csignal>

namespace npupipe::cli {
namespace {

using Clock = std::chrono::steady_clock;

/// timeout(1) and the like send one request twice: to the process, then to its group.
constexpr std::chrono::milliseconds same_request{50};

std::atomic<Clock::time_point> first_signal{};
static_assert(decltype(first_signal)::is_always_lock_free, "a signal handler writes it");

void on_stop_signal(int number) {
    const Clock::time_point now = Clock::now();
    Clock::time_point first{};
    if (first_signal.compare_exchange_strong(first, now) || now - first < same_request) return;
    std::signal(number, SIG_DFL);
    std::raise(number);
}

}  // namespace

void survive_failed_writes() {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

void catch_stop_signals() {
    struct sigaction action {};
    action.sa_handler = on_stop_signal;
    action.sa_flags = SA_RESTART;
    ::sigaction(SIGINT, &action, nullptr);
    ::sigaction(SIGTERM, &action, nullptr);
}

bool stop_requested() { return first_signal.load() != Clock::time_point{}; }

}  // namespace npupipe::cli
