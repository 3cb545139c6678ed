// All the collectors of one live source: it accepts their connections, and reads from each in turn.
#pragma once

#include <chrono>
#include <list>

#include "live/connection.hpp"

namespace npupipe::actors {

class Collectors {
public:
    explicit Collectors(LiveRun run) : run_{std::move(run)} {}

    void listen(const std::string& path) { listeners_.emplace_back(path); }
    bool is_listening() const { return !listeners_.empty(); }
    /// Collects from this process. It returns once that is under way, so that the service's next launch is seen.
    void attach(Request request);

    /// Does a bounded piece of work. `counts_cut_short`: a process that is still at work when it is disconnected has
    /// outlived its command.
    core::Work work(Request request, bool counts_cut_short);
    /// Throws std::runtime_error, with the cause and the fix, if no kernel was seen.
    void require_kernels() const;

private:
    /// Removes its socket's file when it is destroyed.
    struct Listener {
        explicit Listener(const std::string& at)
            : socket{wire::LocalSocket::listen(at)}, path{std::filesystem::absolute(at)} {}
        Listener(const Listener&) = delete;
        Listener& operator=(const Listener&) = delete;
        ~Listener() { std::remove(path.c_str()); }

        wire::LocalSocket socket;
        std::filesystem::path path;
    };

    void accept();
    void advance();
    std::string why_empty() const;

    LiveRun run_;
    std::list<Listener> listeners_;
    std::list<Connection> connections_;
    /// How long it has waited for collectors to disconnect. It is a sum of pauses, so that a stall of this process does
    /// not count.
    std::chrono::microseconds waited_{};
    std::string refusal_;
    bool has_collector_ = false;
    bool was_on_ = false;
};

}  // namespace npupipe::actors
