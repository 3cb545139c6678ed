#include "hal.hpp"

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "process/live_protocol.hpp"
#include "sim/chip.hpp"
#include "sim/clocks.hpp"
#include "sim/random.hpp"
#include "slow_read.hpp"

namespace npupipe::test::hal {
namespace {

using namespace std::chrono_literals;
namespace real = wire::hal;
namespace status = real::status;

constexpr std::uint32_t device_count = 16;
constexpr std::size_t most_held = 64 << 10;

struct Channel {
    bool is_started = false;
    bool is_busy = false;      ///< with a flush or a stop
    bool is_connected = true;  ///< a flush that times out closes the connection to the device
    std::string held;          ///< on the device
    std::string ready;         ///< in the host's ring
    std::size_t taken = 0;

    std::size_t unread() const { return ready.size() - taken; }
    /// Returns whether the writer has lapped the reader.
    bool release() {
        ready += std::exchange(held, {});
        if (unread() < real::ring_bytes) return false;
        ready.erase(0, ready.size() - unread() % real::ring_bytes);
        taken = 0;
        return true;
    }
};

struct State {
    std::mutex mutex;
    std::condition_variable changed;
    Behaviour behaviour;
    std::set<std::uint32_t> set_devices;
    std::map<std::pair<std::uint32_t, std::uint32_t>, Channel> channels;  ///< by device and number
    sim::Random random{1, sim::Random::Purpose::faults};
    bool has_read_log = false;
    bool has_failed_read = false;
    bool has_failed_poll = false;

    const sim::Chip& chip() const { return sim::chip_named(behaviour.chip); }
};

/// Never destroyed: a tool's threads may call in while the process exits.
State& state() {
    static auto* const made = new State;
    return *made;
}

template <class Config>
const Config* config_in(const real::StartParameters& parameters) {
    return parameters.config_bytes == sizeof(Config) ? static_cast<const Config*>(parameters.config) : nullptr;
}

template <std::size_t Counters>
bool counts_tasks(const real::StartParameters& parameters) {
    const auto* config = config_in<real::PmuConfig<Counters>>(parameters);
    return config != nullptr && (config->sides & 1U) != 0 && (config->side[0].mode & 1U) != 0 &&
           config->side[0].event_count > 0;
}

bool is_valid(std::uint32_t channel, const real::StartParameters& parameters) {
    if (parameters.channel_class != 0 || parameters.is_real_time != 1 || parameters.config == nullptr) return false;
    if (channel == real::channel::pmu)
        return state().chip().v6 ? counts_tasks<10>(parameters) : counts_tasks<8>(parameters);
    if (channel == real::channel::ts_track) return config_in<real::TsTrackConfig>(parameters) != nullptr;
    const auto* config = config_in<real::SocLogConfig>(parameters);
    return channel == real::channel::soc_log && config != nullptr && config->tasks == 1;
}

void spin_until(std::int64_t time_ns) {
    while (wire::live::now_ns() < time_ns) continue;
}

std::int64_t read_counter() {
    const std::int64_t began_ns = wire::live::now_ns();
    std::unique_lock lock{state().mutex};
    const SlowRead read = state().behaviour.has_slow_counter ? slow_read(state().random) : SlowRead{};
    const std::int64_t hz = state().chip().device_hz;
    const std::int64_t drift_ppm = state().behaviour.drift_ppm;
    lock.unlock();
    spin_until(began_ns + read.ns);
    return sim::counter_at(began_ns + read.latched_ns, hz, drift_ppm);
}

}  // namespace

void behave(const Behaviour& behaviour) {
    const std::scoped_lock lock{state().mutex};
    state().behaviour = behaviour;
}

void set_device(std::uint32_t device, bool is_set) {
    const std::scoped_lock lock{state().mutex};
    if (is_set) {
        state().set_devices.insert(device);
        return;
    }
    state().set_devices.erase(device);
}

void write(const wire::Channel& channel, wire::Bytes records) {
    const std::map<wire::Feed, std::uint32_t> numbers{{wire::Feed::soc_log, real::channel::soc_log},
                                                      {wire::Feed::ts_track, real::channel::ts_track},
                                                      {wire::Feed::pmu, real::channel::pmu}};
    const std::scoped_lock lock{state().mutex};
    if (!numbers.contains(channel.feed) || state().behaviour.logs_nothing) return;
    Channel& own = state().channels[{channel.device, numbers.at(channel.feed)}];
    if (!own.is_started || !own.is_connected) return;
    own.held.append(reinterpret_cast<const char*>(records.data()), records.size());
    const bool is_due = !state().behaviour.holds_data || own.held.size() >= most_held;
    if (is_due && own.release() && channel.feed == wire::Feed::soc_log) --state().behaviour.overruns;
    state().changed.notify_all();
}

// NOLINTBEGIN(readability-identifier-naming): the vendor's names
extern "C" {

NPUPIPE_EXPORT int drvGetDevNum(std::uint32_t* count) {
    *count = device_count;
    return 0;
}

NPUPIPE_EXPORT int drvGetDevIDs(std::uint32_t* ids, std::uint32_t room) {
    for (std::uint32_t id = 0; id < std::min(room, device_count); ++id) ids[id] = id;
    return 0;
}

NPUPIPE_EXPORT int halGetAPIVersion(std::int32_t* version) {
    const std::scoped_lock lock{state().mutex};
    *version = static_cast<std::int32_t>(state().chip().driver);
    return 0;
}

NPUPIPE_EXPORT int halGetDeviceInfo(std::uint32_t device, std::int32_t module, std::int32_t item, std::int64_t* value) {
    if (device >= device_count) return status::bad_device;
    std::unique_lock lock{state().mutex};
    const sim::Chip& chip = state().chip();
    if (module == 0 && item == state().behaviour.failing_info) return status::unsupported;
    lock.unlock();
    if (real::Info{module, item} == real::counter) {
        *value = read_counter();
        return 0;
    }
    const std::array<std::pair<real::Info, std::int64_t>, 7> answers{{{real::version, chip.platform << 8U},
                                                                      {real::host_khz, chip.host_hz / 1000},
                                                                      {real::counter_khz, chip.device_hz / 1000},
                                                                      {real::cube_cores, chip.cube_cores},
                                                                      {real::core_mhz, chip.core_mhz},
                                                                      {real::vector_cores, chip.vector_cores},
                                                                      {{7, 4}, chip.core_mhz}}};
    for (const auto& [question, answer] : answers) {
        if (question != real::Info{module, item}) continue;
        *value = answer;
        return 0;
    }
    return status::bad_value;
}

NPUPIPE_EXPORT int prof_drv_get_channels(std::uint32_t device, real::ChannelList* list) {
    const std::scoped_lock lock{state().mutex};
    *list = {static_cast<std::uint32_t>(state().chip().platform)};
    for (const std::uint32_t id : {real::channel::ts_track, real::channel::soc_log, real::channel::pmu}) {
        list->entries.at(list->count++).id = id;
    }
    return device < device_count ? 0 : status::failed;
}

NPUPIPE_EXPORT int prof_drv_start(std::uint32_t device, std::uint32_t number, const real::StartParameters* parameters) {
    const std::scoped_lock lock{state().mutex};
    Behaviour& behaviour = state().behaviour;
    if (behaviour.start_error != 0 && behaviour.start_failures-- > 0) return static_cast<int>(behaviour.start_error);
    if (!state().set_devices.contains(device)) return status::device_not_set;
    if (parameters == nullptr || !is_valid(number, *parameters)) return status::failed;
    Channel& channel = state().channels[{device, number}];
    if (channel.is_started) return status::wrong_state;
    channel = {.is_started = true};
    return 0;
}

NPUPIPE_EXPORT int prof_channel_poll(std::array<std::uint32_t, 2>* ready, std::int32_t room, std::int32_t seconds) {
    std::unique_lock lock{state().mutex};
    int count = 0;
    bool is_running = false;
    state().changed.wait_for(lock, std::chrono::seconds{seconds}, [&] {
        is_running = false;
        for (const auto& [key, channel] : state().channels) {
            is_running |= channel.is_started;
            if (channel.unread() > 0 && count < room) ready[count++] = {key.first, key.second};
        }
        return count > 0 || !is_running;
    });
    if (count > 0 && state().behaviour.poll_error != 0 && !std::exchange(state().has_failed_poll, true)) {
        return static_cast<int>(state().behaviour.poll_error);
    }
    return count == 0 && !is_running ? status::stopped : count;
}

NPUPIPE_EXPORT int prof_channel_read(std::uint32_t device, std::uint32_t number, char* into, std::uint32_t room) {
    const std::scoped_lock lock{state().mutex};
    Channel& channel = state().channels[{device, number}];
    std::size_t count = std::min<std::size_t>(room, channel.unread());
    if (count == 0) return channel.is_started ? 0 : status::stopped;
    if (state().behaviour.overruns > 0 && number == real::channel::soc_log && state().has_read_log) return 0;
    state().has_read_log |= number == real::channel::soc_log;
    if (state().behaviour.poll_error != 0 && !std::exchange(state().has_failed_read, true)) {
        return static_cast<int>(state().behaviour.poll_error);
    }
    if (state().behaviour.cuts_reads) count = 1 + state().random.below(count);
    channel.taken += channel.ready.copy(into, count, channel.taken);
    if (channel.unread() == 0) {
        channel.ready.clear();
        channel.taken = 0;
        state().changed.notify_all();
    }
    return static_cast<int>(count);
}

NPUPIPE_EXPORT int halProfDataFlush(std::uint32_t device, std::uint32_t number, std::uint32_t* pending) {
    constexpr std::chrono::milliseconds timeout = 20s;
    std::unique_lock lock{state().mutex};
    Channel& channel = state().channels[{device, number}];
    Behaviour& behaviour = state().behaviour;
    if (behaviour.cannot_flush) return status::unsupported;
    if (!channel.is_started) return status::stopped;
    if (std::exchange(channel.is_busy, true)) return status::wrong_state;
    const std::chrono::milliseconds round_trip{behaviour.flush_ms};
    lock.unlock();
    std::this_thread::sleep_for(std::min(round_trip, timeout));
    lock.lock();
    channel.is_busy = false;
    if (round_trip > timeout || (!channel.held.empty() && behaviour.flush_timeouts-- > 0)) {
        channel.is_connected = false;
        channel.held.clear();
        return status::timed_out;
    }
    channel.release();
    *pending = static_cast<std::uint32_t>(channel.unread());
    state().changed.notify_all();
    return 0;
}

NPUPIPE_EXPORT int prof_stop(std::uint32_t device, std::uint32_t number) {
    std::unique_lock lock{state().mutex};
    Channel& channel = state().channels[{device, number}];
    if (!channel.is_started || std::exchange(channel.is_busy, true)) return status::wrong_state;
    channel.release();
    state().changed.notify_all();
    // Like the driver it counts its waits, so a stall of the whole process does not use the second up.
    for (int waits = 0; waits < 1000 && channel.unread() > 0; ++waits) {
        lock.unlock();
        std::this_thread::sleep_for(1ms);
        lock.lock();
    }
    channel = {};
    return 0;
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace npupipe::test::hal
