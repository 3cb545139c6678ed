// The whole join of one capture: hands each record to the class that matches it, and lets tasks out in order.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <chrono>
#include <deque>
#include <memory>
#include <span>

#include "join/device_join.hpp"
#include "join/event_pairs.hpp"
#include "join/host_thread.hpp"
#include "join/task_writer.hpp"
#include "join/xpu_join.hpp"

namespace npupipe::actors {

class Join {
public:
    /// If more tasks than this are held, the first is emitted as it is, or deferred if it still runs.
    static constexpr std::size_t max_held_tasks = 1 << 16;
    static constexpr std::size_t max_launches = 1 << 21;

    using Settings = DeviceJoin::Settings;

    Join(std::shared_ptr<const CaptureInfo> capture, const Settings& settings, core::Names& names,
         core::Account& account);

    void add(const LaunchRecord& record);
    void add(const GraphDetail& detail);
    template <core::Kind Kind, class Content>
    void add(const Detail<Kind, Content>& detail) {
        thread(detail.thread).add(detail);
    }
    /// Replaces each pair of events by a span, moves the spans to the front, and returns their number.
    std::size_t add(std::span<TickSpan> spans);
    TickTask add(const XpuRun& run);
    void add(const LogEntry& entry) { device(entry.device)->add(entry); }
    void add(const Counters& counters) { device(counters.device)->add(counters); }
    void add(const StreamEnd& end);
    void add(const FilledStreams& filled);
    void add(const AiCpuReport& report) { device(report.device)->driven().add(report); }

    /// Both sides have passed this time.
    void advance(core::Watermark watermark);

    /// Appends tasks that are ready, up to a count. With `flush`, waits for nothing that has not come.
    /// Returns whether there may be more.
    bool release(core::Batch& tasks, std::size_t most, bool flush);

    /// No task that is still held, other than a deferred one, starts before this time.
    core::Watermark held_since() const;

    /// Accounts for what is left, after all tasks have been released at the end of time.
    void finish();

private:
    HostThread& thread(std::uint32_t id);
    DeviceJoin* device(std::uint32_t id) { return id < by_id_.size() ? by_id_[id] : nullptr; }
    void add_launch(const LaunchRecord& record, std::int64_t time_ns);
    void put_communication_first(std::span<TickSpan> spans) const;
    void forget_earlier_model(const npupipe_span& load);
    void pass_on(DeviceTaskRef task, const DeviceInfo& device, core::Batch& tasks);
    void release_collectives(core::Batch& tasks, std::size_t most, bool flush);
    void write(DeviceTask& task, const DeviceInfo& device, core::Batch& tasks);
    void check_order(const DeviceInfo& device, std::int64_t start_ns);

    std::shared_ptr<const CaptureInfo> capture_;
    Settings settings_;
    core::Account& account_;
    KnownNames known_;
    Pool<Launch> launches_;
    std::vector<LaunchRef> late_launches_;  ///< older than the watermark, and added since it last moved
    boost::unordered_flat_map<std::uint32_t, std::unique_ptr<HostThread>> threads_;
    std::pair<std::uint32_t, HostThread*> last_thread_{0, nullptr};
    EventPairs events_;
    XpuJoin xpus_;
    std::deque<DeviceJoin> devices_;
    std::vector<DeviceJoin*> by_id_;
    std::vector<std::int64_t> latest_start_ns_;  ///< of the tasks emitted so far, by device id
    CollectiveRuns collectives_;
    TaskWriter writer_;
    core::Watermark watermark_ = core::start_of_time;
};

}  // namespace npupipe::actors
