#include "live/collectors.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "live/own_collector.hpp"

namespace npupipe::actors {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t max_connections = 1024;
/// A collector that is told to stop, and sends nothing for so long, is cut off.
constexpr auto stop_timeout = 3s;
constexpr auto hello_timeout = 3s;

std::string advice_for(const std::string& refusal) {
    if (refusal.find("needs CANN") != std::string::npos) return refusal;
    return fmt::format("{}. Run it on a host with the Ascend driver, with the toolkit's set_env.sh sourced", refusal);
}

}  // namespace

void Collectors::attach(Request request) {
    was_on_ = request == Request::on;
    Connection& connection = connections_.emplace_back(attach_own_collector(), run_);
    const Clock::time_point deadline = Clock::now() + hello_timeout;
    while (!connection.has_hello() && !connection.is_over() && Clock::now() < deadline) {
        if (!connection.step(request)) connection.socket().wait_for_input(10ms);
    }
    if (!connection.refusal().empty()) throw std::runtime_error("cannot collect: " + advice_for(connection.refusal()));
    connection.send_request(request);
    connection.socket().wait_for_input(hello_timeout);
}

core::Work Collectors::work(Request request, bool counts_cut_short) {
    was_on_ |= request == Request::on;
    accept();
    bool has_worked = false;
    for (Connection& connection : connections_) {
        if (waited_ > stop_timeout) connection.cut_off();
        has_worked |= connection.step(request);
        if (!connection.refusal().empty()) refusal_ = connection.refusal();
        has_collector_ |= connection.has_hello() && connection.refusal().empty();
    }
    const auto has_outlived = [&](const Connection& connection) {
        return connection.is_over() && connection.was_cut_short();
    };
    if (const auto count = std::count_if(connections_.begin(), connections_.end(), has_outlived);
        count > 0 && counts_cut_short) {
        run_.outlet.account().note(core::reason::process_outlived, count);
    }
    connections_.remove_if([](const Connection& connection) { return connection.is_over(); });
    advance();
    if (has_worked || request != Request::disconnect) waited_ = 0s;
    if (has_worked) return core::Work::more;
    if (request == Request::disconnect && connections_.empty()) return core::Work::done;
    // A socket holds only part of a pass.
    const bool is_in_pass = std::any_of(connections_.begin(), connections_.end(), std::mem_fn(&Connection::is_in_pass));
    const std::chrono::microseconds pause = is_in_pass ? 200us : 5ms;
    waited_ += pause;
    run_.outlet.wake_after(pause);
    return core::Work::idle;
}

void Collectors::require_kernels() const {
    if (run_.kernels == 0 || run_.log_bytes == 0) throw std::runtime_error("saw no kernel: " + why_empty());
}

void Collectors::accept() {
    for (const Listener& listener : listeners_) {
        while (connections_.size() < max_connections) {
            wire::LocalSocket accepted = listener.socket.accept();
            if (!accepted.is_open()) break;
            connections_.emplace_back(std::move(accepted), run_);
        }
    }
}

/// Each session has a watermark of its own, so this one only says that time passes.
void Collectors::advance() {
    for (const Connection& connection : connections_) {
        if (const auto time = connection.horizon(); time && *time != core::end_of_time) run_.outlet.advance(*time);
    }
}

std::string Collectors::why_empty() const {
    if (!run_.last_failure.empty()) return run_.last_failure;
    if (!has_collector_ && !refusal_.empty()) return advice_for(refusal_);
    if (!has_collector_) {
        return "no process set a device with the collector inside it. Check that the program uses an NPU, and that "
               "LD_PRELOAD and NPUPIPE_SOCKET reach it: sudo, containers and static programs drop them";
    }
    if (!was_on_) return "collection was never on. Shorten `delay`, or create the file of `while_exists`";
    if (run_.sessions == 0) return "no device was set while collection was on. Collect for longer";
    if (run_.kernels > 0) return "the devices logged none of those that were launched. Check the driver's log";
    return "none was launched while collection was on. Check that the work runs on the NPU, and that no other "
           "profiler in the process takes its records";
}

}  // namespace npupipe::actors
