#include "sim/pypto/device.hpp"

#include <array>

namespace npupipe::sim {
namespace {

namespace layout = wire::core_buffer;
using wire::CoreHeader;
using wire::DeviceAddress;

// The runtime's codes.
constexpr int invalid_parameter = 107000;
constexpr int driver_error = 507899;
constexpr int timed_out = 507046;

}  // namespace

CoreDevice::CoreDevice(const CoreScenario& scenario)
    : scenario_{scenario},
      launches_{scenario},
      handshake_{memory_.allocate(layout::slot(launches_.ai_cpu() + 1))},
      thread_stages_{memory_.allocate(layout::max_rounds * sizeof(wire::ThreadStages))},
      copy_faults_{scenario.seed, Random::Purpose::overflows} {
    memory_.set_zero(handshake_, layout::slot(launches_.ai_cpu() + 1));
    memory_.set_zero(thread_stages_, layout::max_rounds * sizeof(wire::ThreadStages));
}

CoreDevice::~CoreDevice() { wind_down(); }

// ---- The cores' side ----

template <class Value>
Value CoreDevice::load(DeviceAddress from) const {
    Value value{};
    memory_.read(std::as_writable_bytes(std::span{&value, 1}), from);
    return value;
}

template <class Value>
void CoreDevice::store(DeviceAddress to, const Value& value) {
    if (!memory_.write(to, wire::bytes_of(value))) ++stray_writes_;
}

void CoreDevice::start() {
    thread_ = std::thread{[this] {
        while (launches_.has_more() && !is_winding_down_) launch();
        has_ended_ = true;
    }};
}

void CoreDevice::wind_down() {
    is_winding_down_ = true;
    if (thread_.joinable()) thread_.join();
}

void CoreDevice::launch() { play(launches_.next()); }

void CoreDevice::play(const CoreLaunch& launch) {
    // A core looks for its buffer once, as the launch begins.
    std::vector<DeviceAddress> buffers;
    {
        const std::scoped_lock lock{mutex_};
        ++begun_;
        for (std::uint32_t core = 0; core <= launches_.ai_cpu(); ++core) {
            buffers.push_back(load<DeviceAddress>(handshake_ + layout::slot(core)));
        }
    }
    for (std::uint32_t core = 0; core < launch.core_stamps.size(); ++core) {
        if (buffers[core] == 0) continue;
        store(buffers[core] + offsetof(CoreHeader, scheduler), static_cast<std::int16_t>(launch.scheduler_of(core)));
        store(buffers[core] + offsetof(CoreHeader, type), launch.core_type(core));
    }
    const auto began = std::chrono::steady_clock::now();
    const auto keep_pace = [&](std::int64_t time) {
        if (!scenario_.paced || is_winding_down_) return;
        std::this_thread::sleep_until(began +
                                      std::chrono::microseconds{(time - launch.begin) / scenario_.arch->ticks_per_us});
    };
    for (const LeafRun& run : launch.runs) {
        keep_pace(run.end);
        if (buffers[run.core] != 0) append(buffers[run.core], run);
    }
    keep_pace(launch.end);
    stamp_threads(launch);
    // This thread can be held up anywhere, which real cores cannot. With the first core last, none seems to lag.
    for (std::size_t core = launch.core_stamps.size(); core-- > 0;) {
        if (buffers[core] != 0) leave(buffers[core], launch.core_stamps[core]);
    }
    const std::scoped_lock lock{mutex_};
    ++ended_;
    launch_ended_.notify_all();
}

/// The count goes first, as it does on the AI CPU, and as it may from a core's cache.
void CoreDevice::append(DeviceAddress buffer, const LeafRun& run) {
    const auto count = load<std::int64_t>(buffer + offsetof(CoreHeader, task_count));
    if (count >= std::int64_t{layout::max_entries}) return;
    const LeafTask& task = launches_.graph()[run.task];
    const auto before = count == 0 ? wire::CoreEntry{.sync_offsets = {layout::sync_times(0), layout::sync_times(1)}}
                                   : load<wire::CoreEntry>(buffer + layout::entry(count - 1));
    wire::CoreEntry entry{{static_cast<std::uint16_t>(task.device_task), static_cast<std::int16_t>(task.leaf),
                           task.task_id, run.start, run.end},
                          buffer};
    for (const std::size_t which : {0, 1}) {
        const std::vector<std::int64_t>& times = which == 0 ? run.sets : run.waits;
        entry.sync_offsets[which] = before.sync_offsets[which] + before.sync_counts[which] * sizeof(std::int64_t);
        entry.sync_counts[which] = static_cast<std::int16_t>(times.size());
        for (std::size_t i = 0; i < times.size(); ++i)
            store(buffer + entry.sync_offsets[which] + i * sizeof times[i], times[i]);
    }
    store(buffer + offsetof(CoreHeader, task_count), count + 1);
    // The end comes last, so that no stall of this thread leaves an entry that looks whole.
    const DeviceAddress place = buffer + layout::entry(count);
    store(place, wire::CoreEntry{{entry.times.device_task, entry.times.leaf, task.task_id, run.start},
                                 buffer,
                                 entry.sync_offsets,
                                 entry.sync_counts});
    store(place + offsetof(wire::CoreTimes, end), run.end);
}

void CoreDevice::leave(DeviceAddress buffer, const std::vector<Stamp>& stamps) {
    const auto round = load<std::int64_t>(buffer + offsetof(CoreHeader, round_count));
    if (round < std::int64_t{layout::max_rounds}) {
        const DeviceAddress block = buffer + layout::stage_block(round);
        const std::uint64_t count = std::min(stamps.size(), layout::max_stamps);
        store(block, count);
        for (std::size_t i = 0; i < count; ++i) {
            store(block + sizeof count + i * sizeof(wire::CoreStamp),
                  wire::CoreStamp{stamps[i].stage, stamps[i].device_task, static_cast<std::uint64_t>(stamps[i].time)});
        }
    }
    store(buffer + offsetof(CoreHeader, round_count), round + 1);
    store(buffer + offsetof(CoreHeader, is_flushed), std::int16_t{1});
}

void CoreDevice::stamp_threads(const CoreLaunch& launch) {
    if (launch.number >= layout::max_rounds) return;
    const auto stages = std::make_unique<wire::ThreadStages>();
    for (std::size_t thread = 0; thread < launch.thread_stamps.size(); ++thread) {
        for (const Stamp& stamp : launch.thread_stamps[thread]) {
            if (stamp.device_task == wire::CoreStamp::no_device_task) {
                stages->times[thread][stamp.stage] = stamp.time;
            } else {
                wire::ThreadStages::List& list = stages->lists[thread][stamp.stage - wire::thread_stage::build];
                list.times.at(list.count++) = stamp.time;
            }
        }
    }
    store(thread_stages_ + launch.number * sizeof *stages, *stages);
}

// ---- The host's side ----

int CoreDevice::allocate(std::size_t size, DeviceAddress& address) {
    address = memory_.allocate(size);
    return 0;
}

int CoreDevice::set_zero(DeviceAddress address, std::size_t size) {
    return memory_.set_zero(address, size) ? 0 : invalid_parameter;
}

int CoreDevice::copy_to_device(DeviceAddress to, wire::Bytes from) {
    return memory_.write(to, from) ? 0 : invalid_parameter;
}

int CoreDevice::copy_to_host(std::span<std::byte> to, DeviceAddress from) {
    if (from >= thread_stages_ && copy_faults_.chance(scenario_.failed_copies)) return driver_error;
    return memory_.read(to, from) ? 0 : invalid_parameter;
}

int CoreDevice::free(DeviceAddress address) { return memory_.free(address) ? 0 : invalid_parameter; }

int CoreDevice::wait_for_launches(std::chrono::milliseconds timeout) {
    std::unique_lock lock{mutex_};
    return launch_ended_.wait_for(lock, timeout, [this, begun = begun_] { return ended_ >= begun; }) ? 0 : timed_out;
}

}  // namespace npupipe::sim
