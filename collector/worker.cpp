#include "worker.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <thread>
#include <utility>

namespace npupipe::collector {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t ms = 1'000'000;
constexpr std::int64_t pass_ns = 20 * ms;
constexpr std::int64_t idle_pass_ns = 200 * ms;
constexpr std::int64_t retry_ns = 1000 * ms;
/// A source that takes nothing for so long is given up at the end.
constexpr std::int64_t stall_ns = 1000 * ms;
constexpr std::int64_t disconnect_timeout_ns = 8000 * ms;
constexpr auto exit_timeout = 10s;

std::uint32_t process_id() { return static_cast<std::uint32_t>(::getpid()); }

/// Once no source listens, nobody else can tell.
void print_notice(const std::string& message) {
    std::fprintf(stderr, "npupipe collector in process %u: %s\n", process_id(), message.c_str());
}

}  // namespace

void decline(const wire::LocalSocket& socket, const std::string& why, bool has_device) {
    std::string message;
    live::append(message, live::Hello{.process = process_id(), .has_device = has_device ? 1U : 0U}, why);
    socket.send(message);
}

Worker::Worker(const HostLibrary& host, HostRecords& records, std::string socket_path)
    : host_{host}, records_{records}, socket_path_{std::move(socket_path)} {}

// ---- The application's side ----

void Worker::on_device(std::uint32_t device, bool is_set, std::chrono::milliseconds timeout) {
    if (device >= wire::hal::max_devices) return;
    const std::uint64_t bit = std::uint64_t{1} << device;
    if (is_set && (set_devices_.fetch_or(bit) & bit) != 0) return;  // each thread that uses it sets it
    if (!is_set) {
        set_devices_ &= ~bit;
        reset_devices_ |= bit;
    }
    wait_for_pass(timeout);
}

bool Worker::attach(int descriptor) {
    // One whose source has just ended is let go in the next pass.
    if (linked_ >= 0) wait_for_pass(2s);
    int none = -1;
    if (linked_ >= 0 || !offered_.compare_exchange_strong(none, descriptor)) return false;
    wake();
    return true;
}

void Worker::finish() {
    is_exiting_ = true;
    if (has_thread_) wait_for_pass(exit_timeout);
}

void Worker::abandon() const {
    if (alarm_ >= 0) ::close(alarm_);
    if (linked_ >= 0) ::close(linked_);
}

void Worker::wake() {
    if (alarm_ >= 0) ::eventfd_write(alarm_, 1);
    if (has_thread_.exchange(true)) return;
    // The application's signals are for its own threads.
    sigset_t all{};
    sigset_t before{};
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread{};
    const auto start = [](void* worker) -> void* {
        static_cast<Worker*>(worker)->run();
        return nullptr;
    };
    if (::pthread_create(&thread, nullptr, start, this) == 0) ::pthread_detach(thread);
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void Worker::wait_for_pass(std::chrono::milliseconds timeout) {
    const std::uint64_t ticket = ++asked_;
    wake();
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    while (served_ < ticket && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(200us);
}

// ---- The collector's side ----

void Worker::run() {
    ::pthread_setname_np(::pthread_self(), "npupipe");
    alarm_ = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    for (bool is_last = false; !is_last;) {
        const std::uint64_t ticket = asked_;
        is_last = is_exiting_;
        const std::int64_t began_ns = live::now_ns();
        try {
            pass();
        } catch (const std::exception& error) {
            print_notice(std::string{"collection has stopped: "} + error.what());
            disconnect();
        }
        if (is_last) disconnect();
        if (!link_ || link_->settings()) served_ = ticket;
        if (!is_last) sleep_until(began_ns + (session_ ? pass_ns : idle_pass_ns));
    }
    served_ = UINT64_MAX;
}

void Worker::pass() {
    if (link_) link_->exchange();
    if (link_ && link_->is_broken() && link_->settings() && link_->settings()->is_last == 0) {
        session_.reset();
        print_notice("npupipe has gone, so collection has stopped. Up to " + std::to_string(link_->undelivered()) +
                     " records were not delivered");
        undelivered_ += link_->undelivered();
    }
    if (link_ && (link_->is_broken() || (link_->settings() && link_->settings()->is_last != 0))) disconnect();
    if (!link_ && !is_exiting_) connect();

    const std::uint64_t reset = reset_devices_.exchange(0);
    const bool is_wanted = link_ && link_->settings() && link_->settings()->is_on != 0;
    if (!is_wanted) session_.reset();
    const std::uint64_t set = set_devices_;
    if (is_wanted && !session_ && set != 0) session_.emplace(host_, driver_.value(), records_, *link_, is_midway_);
    // An application that has set its device waits only while the source has yet to answer.
    if (!link_ || link_->settings()) is_midway_ = set != 0;

    if (session_) {
        link_->count(live::Problem::What::link_full, std::exchange(undelivered_, 0));
        session_->follow(set, reset);
        session_->pass();
    } else {
        records_.drain(nullptr);
        if (link_ && link_->settings() && link_->is_drained()) link_->send(live::Reached{live::now_ns()});
    }
    if (link_) link_->exchange();
}

void Worker::connect() {
    wire::LocalSocket socket{offered_.exchange(-1)};
    if (socket.is_open()) {
        is_midway_ = set_devices_ != 0;
    } else {
        if (socket_path_.empty() || live::now_ns() < next_try_ns_) return;
        next_try_ns_ = live::now_ns() + retry_ns;
        try {
            socket = wire::LocalSocket::connect(socket_path_);
        } catch (const std::system_error&) {
            return;  // nobody listens yet
        }
    }
    try {
        if (!driver_) driver_.emplace();
    } catch (const std::runtime_error& error) {
        next_try_ns_ = INT64_MAX;
        return decline(socket, error.what(), set_devices_ != 0);
    }
    linked_ = socket.descriptor();
    link_.emplace(std::move(socket)).send(live::Hello{.process = process_id(), .platform = driver_->platform()});
}

void Worker::disconnect() {
    session_.reset();
    if (!link_) return;
    const std::int64_t deadline_ns = live::now_ns() + disconnect_timeout_ns;
    for (std::int64_t moved_ns = live::now_ns(); !link_->is_broken() && !link_->is_drained();) {
        if (live::now_ns() >= std::min(moved_ns + stall_ns, deadline_ns)) break;
        pollfd wanted{link_->descriptor(), POLLOUT, 0};
        ::poll(&wanted, 1, 10);
        if (link_->exchange()) moved_ns = live::now_ns();
    }
    const bool was_printed = link_->is_broken() && link_->settings() && link_->settings()->is_last == 0 && !is_exiting_;
    if (!was_printed && link_->undelivered() > 0) {
        print_notice("npupipe has stalled. Up to " + std::to_string(link_->undelivered()) +
                     " records were not delivered");
    }
    linked_ = -1;
    link_.reset();
}

/// It sends meanwhile, and returns early if it is woken or the source has something to say.
void Worker::sleep_until(std::int64_t time_ns) {
    for (std::int64_t left_ns = 0; (left_ns = time_ns - live::now_ns()) > 0;) {
        const auto events = static_cast<short>(link_ && !link_->is_drained() ? POLLIN | POLLOUT : POLLIN);
        std::array<pollfd, 2> wanted{{{alarm_, POLLIN, 0}, {link_ ? link_->descriptor() : -1, events, 0}}};
        ::poll(wanted.data(), wanted.size(), static_cast<int>((left_ns + ms - 1) / ms));
        eventfd_t count = 0;
        if (::eventfd_read(alarm_, &count) == 0 || (wanted[1].revents & ~POLLOUT) != 0) return;
        if (!link_ || wanted[1].revents == 0) continue;
        link_->exchange();
    }
}

}  // namespace npupipe::collector
