// The collector's own thread. It keeps the link to a source, and a session for as long as that wants one.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "session.hpp"

namespace npupipe::collector {

/// Once it has a thread it is never destroyed, because its thread and the callbacks may outlive any destructor.
class Worker {
public:
    /// `socket_path` may be empty, if only `attach` is to give it a source.
    Worker(const HostLibrary& host, HostRecords& records, std::string socket_path);

    // Any thread may call these. The first call starts the collector's.

    /// It waits up to `timeout` for the device's channels to start, or for their last bytes to be read.
    void on_device(std::uint32_t device, bool is_set, std::chrono::milliseconds timeout);
    /// Takes a connected socket over. Returns false if it has a source already.
    bool attach(int descriptor);
    /// For the process's exit. It waits only while the source takes the rest.
    void finish();

    /// In a forked child: closes the parent's socket, so that the source can see the parent end.
    void abandon() const;
    bool is_collecting() const { return linked_ >= 0; }

private:
    void wake();
    void wait_for_pass(std::chrono::milliseconds timeout);

    void run();
    void pass();
    void connect();
    void disconnect();
    void sleep_until(std::int64_t time_ns);

    const HostLibrary& host_;
    HostRecords& records_;
    const std::string socket_path_;

    /// An eventfd. The thread opens it, since a shell that only passes the collector on owns all its descriptors.
    std::atomic<int> alarm_ = -1;
    std::atomic<bool> has_thread_ = false;
    std::atomic<std::uint64_t> set_devices_ = 0;
    std::atomic<std::uint64_t> reset_devices_ = 0;
    std::atomic<int> offered_ = -1;
    std::atomic<int> linked_ = -1;
    std::atomic<bool> is_exiting_ = false;
    std::atomic<std::uint64_t> asked_ = 0;
    std::atomic<std::uint64_t> served_ = 0;

    // Only the collector's thread touches these.
    std::optional<Driver> driver_;
    std::optional<Link> link_;
    std::optional<Session> session_;
    bool is_midway_ = false;  ///< a session that began now would find the application at work
    std::int64_t next_try_ns_ = 0;
    std::uint64_t undelivered_ = 0;  ///< to an earlier source
};

/// Tells a source why this process cannot be profiled, and disconnects.
void decline(const wire::LocalSocket& socket, const std::string& why, bool has_device = false);

}  // namespace npupipe::collector
