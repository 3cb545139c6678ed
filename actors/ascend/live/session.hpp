// One stretch of collection in one process, decoded as a capture of its own and perhaps kept on disk.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "decode/fed_capture.hpp"
#include "decode/session_records.hpp"
#include "live/kept_capture.hpp"
#include "process/live_protocol.hpp"

namespace npupipe::actors {

/// What the sessions of one source share.
struct LiveRun {
    core::Outlet& outlet;
    std::int64_t level;
    std::string pmu;
    std::filesystem::path keep;  ///< empty if nothing is kept
    std::int64_t keep_room;

    /// Its devices and its Unix time hold for all, since sinks know of one capture.
    std::optional<wire::live::Begin> first;
    std::uint32_t sessions = 0;
    std::uint64_t spans = 0;
    std::uint64_t log_bytes = 0;
    std::uint64_t kernels = 0;
    std::string last_failure;  ///< the last thing that kept a device from being collected

    std::int64_t unix_ns(std::int64_t monotonic_ns) const { return monotonic_ns - first->time_ns + first->unix_ns; }
};

/// It throws std::runtime_error at a message that makes no sense.
class LiveSession {
public:
    LiveSession(LiveRun& run, const wire::live::Hello& hello, const wire::PmuSetup& pmu,
                const wire::live::Begin& begin);

    void add(const wire::live::Bracket& bracket);
    void add(const wire::Channel& channel, wire::Bytes bytes);
    void add_gap(const wire::Channel& channel, bool has_lost);
    void reach(std::int64_t time_ns);
    /// Without a time, the process has vanished.
    void end(std::optional<std::int64_t> time_ns);

    /// Emits a batch's worth. Returns whether there is more before the time that it has reached.
    bool decode();
    core::Watermark horizon() const { return horizon_; }

    /// Collection was switched off while the process ran.
    void end_midway() { ends_midway_ = true; }

private:
    wire::DeviceFacts facts_of(std::uint32_t device) const;
    wire::Anchor anchor_at(std::int64_t time_ns) const;
    template <class Write>
    void keep(const Write& write);
    void commit();
    void stop_keeping(std::optional<std::int64_t> time_ns);

    LiveRun& run_;
    std::uint32_t number_;
    wire::live::Begin begin_;
    wire::ProcessFacts process_;
    FedCapture capture_;
    std::optional<KeptCapture> kept_;
    std::int64_t kept_until_ns_;
    std::map<std::uint32_t, ClockFit> fits_;  ///< by device
    core::Watermark horizon_ = core::start_of_time;
    bool ends_midway_ = false;
};

}  // namespace npupipe::actors
