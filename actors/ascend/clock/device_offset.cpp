#include "clock/device_offset.hpp"

#include <algorithm>
#include <utility>

namespace npupipe::actors {
namespace {

/// A stream goes on to a task that is already queued within 5 µs.
constexpr std::int64_t idle_ns = 10'000;

bool has_stream(const npupipe_task& task) { return task.stream <= UINT16_MAX; }

}  // namespace

void DeviceOffset::add(const Synchronisation& call) {
    if (calls_.size() == max_calls) calls_.pop_front();
    calls_.push_back(call);
}

void DeviceOffset::add(npupipe_task& task, std::uint64_t batch) {
    advance(task.start_ns);
    if (waiting_.size() == look_ahead_tasks) settle_first();
    if (has_stream(task) && task.stream >= streams_.size()) streams_.resize(task.stream + 1);
    if (task.launch_ns != 0) observe(task);
    waiting_.push_back({&task, bounds_.most(task.start_ns), batch});
}

void DeviceOffset::observe(const npupipe_task& task) {
    while (!calls_.empty() && calls_.front().end_ns < task.launch_ns) observe(calls_.pop_front());

    bool found_stream_idle = false;
    // A graph's tasks have the time at which it was built.
    if (has_stream(task) && task.replay == 0) {
        Stream& stream = streams_[task.stream];
        // The application knows nothing of the stream on which the profiler starts and stops.
        const bool is_operator = (task.flags & NPUPIPE_TASK_OPERATOR) != 0;
        const bool is_applications = is_operator || task.correlation_id != 0;
        if (is_applications && !std::exchange(stream.is_used, true)) used_streams_.push_back(task.stream);
        found_stream_idle = task.start_ns - stream.end_ns > idle_ns;
        stream.runs_operators |= is_operator;
        stream.launch_ns = task.launch_ns;
        stream.end_ns = std::max(stream.end_ns, task.end_ns);
        latest_thread_ = task.thread;
        if (is_applications) latest_stream_ = task.stream;
    }
    const std::int64_t delay_ns = task.start_ns - task.launch_ns;
    bounds_.add_start(task.start_ns, delay_ns, found_stream_idle);
    note_bounds(task.start_ns);
    if (delay_ns < 0 && (task.flags & NPUPIPE_TASK_PRIMARY) != 0) {
        ++report_.early_tasks;
        report_.earliest_ns = std::max(report_.earliest_ns, -delay_ns);
    }
}

/// The capture does not say which stream the call waited for. So only the end of the stream that finished first is safe
/// to use as a bound.
void DeviceOffset::observe(const Synchronisation& call) {
    if (!is_only_device_ && call.thread != latest_thread_) return;
    // With very many streams, the first to finish is too old to tell anything. Any of them bounds a wait for the
    // device.
    std::span<const std::uint32_t> streams{used_streams_};
    if (streams.size() > max_streams) {
        if (!call.waits_for_device) return;
        streams = {&latest_stream_, 1};
    }
    std::int64_t first_ns = INT64_MAX;
    std::int64_t last_ns = 0;
    for (const std::uint32_t id : streams) {
        const Stream& stream = streams_[id];
        if (!call.waits_for_device && !stream.runs_operators && stream.launch_ns < last_call_ns_) continue;
        const std::int64_t end_ns = stream.launch_ns < call.start_ns ? stream.end_ns : 0;
        first_ns = std::min(first_ns, end_ns);
        last_ns = std::max(last_ns, end_ns);
    }
    last_call_ns_ = call.start_ns;
    const std::int64_t end_ns = call.waits_for_device ? last_ns : std::min(first_ns, last_ns);
    if (end_ns == 0) return;
    bounds_.add_end(end_ns, end_ns - call.end_ns);
    note_bounds(end_ns);
}

void DeviceOffset::note_bounds(std::int64_t now_ns) {
    const std::int64_t most_ns = bounds_.most(now_ns);
    const std::int64_t least_ns = bounds_.has_least() ? bounds_.least(now_ns) : -OffsetBounds::unbounded;
    if (report_.at.time_ns != 0 && most_ns - least_ns > report_.most_ns - report_.least_ns) return;
    report_.at.time_ns = now_ns;
    report_.offset_ns = std::clamp(bounds_.estimate(), std::min(least_ns, most_ns), most_ns);
    report_.least_ns = least_ns;
    report_.most_ns = most_ns;
    report_.has_least = bounds_.has_least();
}

void DeviceOffset::advance(std::int64_t time_ns) {
    while (!waiting_.empty() && waiting_.front().task->start_ns + look_ahead_ns < time_ns) settle_first();
}

void DeviceOffset::settle(std::uint64_t batch) {
    while (!has_settled(batch)) settle_first();
}

void DeviceOffset::settle_first() {
    const auto [task, most_ns, batch] = waiting_.pop_front();
    std::int64_t offset_ns = std::min(bounds_.estimate(), most_ns - OffsetBounds::least_latency_ns);
    if (has_stream(*task)) {
        // A sub-task moves with its task, and the offset rises by no more than the gap before a task.
        Stream& stream = streams_[task->stream];
        const std::int64_t gap_ns = task->start_ns - stream.settled_until_ns;
        const std::int64_t delay_ns = task->start_ns - task->launch_ns;
        offset_ns = gap_ns < 0 ? std::min(stream.offset_ns, delay_ns) : std::min(offset_ns, stream.offset_ns + gap_ns);
        stream.settled_until_ns = std::max(stream.settled_until_ns, task->end_ns);
        stream.offset_ns = offset_ns;
    }
    task->clock_offset_ns = offset_ns;
}

const ClockOffset& DeviceOffset::finish() {
    while (!calls_.empty()) observe(calls_.pop_front());
    return report_;
}

}  // namespace npupipe::actors
