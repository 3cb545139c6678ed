#include "session.hpp"

#include <cstdlib>
#include <future>
#include <utility>

#include "process/profapi.hpp"

namespace npupipe::collector {
namespace {

namespace hal = wire::hal;
using What = live::Problem::What;
using wire::Feed;

constexpr std::int64_t second = 1'000'000'000;
/// From a record's stamp to its report.
constexpr std::int64_t lateness_ns = 5'000'000;
/// How long a driver that cannot flush is taken to hold records back.
constexpr std::int64_t unflushed_lateness_ns = second;
constexpr std::size_t read_bytes = 2 << 20;
constexpr int max_reads = 4096;

std::string describe_failure(Feed feed, int status) {
    const std::string channel = feed == Feed::soc_log ? "the task log" : feed == Feed::pmu ? "the PMU" : "the ts track";
    const std::string code = " (error " + std::to_string(status) + ')';
    switch (status) {
        case hal::status::busy:
            return channel + " is held by another process" + code + ": stop the msprof or other profiler that uses it";
        case hal::status::already_started:
            return channel + " is in use in this process" + code + ": turn its own profiler off";
        case hal::status::device_not_set:
            return channel + " needs the device set" + code + ": call aclrtSetDevice";
        case hal::status::no_resources:
            return channel + " has no room on this virtual device" + code + ": stop other profilers on the card";
        case hal::status::unsupported:
            return channel + " is not offered by this driver" + code;
        default:
            return channel + " failed" + code + ": the driver's log says why";
    }
}

/// The library decides once for the process whether its stamps are ns or a counter's ticks, and does not say which.
bool counts_ticks(const HostLibrary& host) {
    const std::int64_t before_ns = live::now_ns();
    const auto stamp = static_cast<std::int64_t>(host.ticks());
    return stamp < before_ns || stamp > live::now_ns();
}

std::uint64_t hz_of(const Driver& driver, std::uint32_t device, hal::Info khz) {
    return driver.ask(device, khz).value_or(0) * 1000;
}

std::int32_t rank_of_environment() {
    const char* rank = std::getenv("RANK");  // NOLINT(concurrency-mt-unsafe): there is no other way to read it
    return rank == nullptr ? -1 : static_cast<std::int32_t>(std::strtol(rank, nullptr, 10));
}

}  // namespace

Session::Session(const HostLibrary& host, const Driver& driver, HostRecords& records, Link& link, bool is_midway)
    : host_{host},
      driver_{driver},
      records_{records},
      link_{link},
      settings_{link.settings().value()},
      host_counter_{live::host, counts_ticks(host) ? hz_of(driver, driver.devices().front(), hal::host_khz) : second,
                    [&host] { return static_cast<std::int64_t>(host.ticks()); }},
      buffer_(read_bytes) {
    const live::Bracket wall =
        Counter{live::host, second, [] { return live::now_ns(CLOCK_REALTIME); }}.bracket().value();
    live::Begin begin{wall.middle_ns(),
                      static_cast<std::int64_t>(wall.ticks),
                      host_counter_.bracket().value(),
                      counts_ticks(host),
                      driver.version(),
                      rank_of_environment()};
    begin.is_midway = is_midway ? 1 : 0;
    for (const std::uint32_t id : driver.devices()) {
        const auto ask = [&](hal::Info info) { return static_cast<std::uint32_t>(driver.ask(id, info).value_or(0)); };
        begin.devices.at(begin.device_count++) = {id, ask(hal::core_mhz), ask(hal::cube_cores), ask(hal::vector_cores)};
        Device device{{id, hz_of(driver, id, hal::counter_khz), [&driver, id] { return driver.ask(id, hal::counter); }},
                      {{Feed::soc_log}, {Feed::ts_track}}};
        if (settings_.events.front().count > 0) device.channels.push_back({Feed::pmu});
        devices_.emplace(id, std::move(device));
    }
    records_.drain(nullptr);  // stragglers of an earlier session
    records_.begin_session();
    link_.send(begin);
    host_.divert_records(true);
}

Session::~Session() {
    try {
        follow(0, 0);
        pass();
        link_.end_session();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the source counts a session without an end
    }
    host_.divert_records(false);
}

void Session::follow(std::uint64_t set, std::uint64_t reset) {
    for (auto& [id, device] : devices_) {
        const bool is_set = (set >> id & 1U) != 0;
        if (device.is_in_use && (!is_set || (reset >> id & 1U) != 0)) stop(id, device);
        if (is_set && live::now_ns() >= device.retry_ns) start(id, device);
    }
}

/// Whatever fails is tried again each second. The channels go first, so that they miss no task that is reported.
void Session::start(std::uint32_t id, Device& device) {
    device.retry_ns = live::now_ns() + second;
    const bool is_first_try = !std::exchange(device.is_in_use, true);
    if (!device.is_anchored) {
        const std::optional<live::Bracket> first = device.counter.bracket();
        if (!first) return link_.count(What::clock_failed, is_first_try ? 1 : 0, "", id);
        link_.send(*first);
        device.is_anchored = true;
    }
    for (Channel& channel : device.channels) {
        if (channel.is_started) continue;
        const int status = driver_.start(id, channel.feed, settings_);
        channel.is_started = status == 0;
        if (channel.is_started && std::exchange(channel.has_run, true)) link_.add_gap({channel.feed, false, id}, false);
        if (std::exchange(channel.failure, status) != status && status != 0) {
            link_.count(What::channel_failed, 1, describe_failure(channel.feed, status), id);
        }
        if (!device.channels.front().is_started) return;  // without the log, the rest is of no use
    }
    if (std::exchange(device.is_reporting, true)) return;
    const int status =
        while_reading([&] { return host_.command(wire::profapi::Command::start, settings_.switches, id); });
    if (status == 0) return;
    link_.count(What::channel_failed, 1, "libprofapi.so refused to start: check that libprofimpl.so lies beside it",
                id);
}

void Session::stop(std::uint32_t id, Device& device) {
    if (std::exchange(device.is_reporting, false)) {
        while_reading([&] { return host_.command(wire::profapi::Command::stop, settings_.switches, id); });
    }
    for (Channel& channel : device.channels) {
        if (!channel.is_started) continue;
        driver_.flush(id, channel.feed);
        read(id, channel);
        while_reading([&] { return driver_.stop(id, channel.feed); });
        read(id, channel);
        channel.is_started = false;
        if (!channel.tail.empty()) link_.add({channel.feed, false, id}, std::exchange(channel.tail, {}));
    }
    device.is_in_use = false;
    device.retry_ns = 0;
}

/// A command reports every cached graph before it returns, and a stop may wait for its channel to be read.
int Session::while_reading(const std::function<int()>& call) {
    std::future<int> result = std::async(std::launch::async, call);
    while (result.wait_for(std::chrono::milliseconds{1}) != std::future_status::ready) read_all();
    return result.get();
}

/// Only whole records go on, so that a dropped pass leaves the channel aligned.
void Session::read(std::uint32_t id, Channel& channel) {
    const std::size_t size = driver_.record_bytes(channel.feed);
    for (int reads = 0; reads < max_reads; ++reads) {
        const int result = driver_.read(id, channel.feed, buffer_);
        if (result <= 0) {
            const bool has_failed = result < 0 && result != hal::status::stopped && result != hal::status::interrupted;
            if (has_failed) link_.count(What::read_failed, 1, describe_failure(channel.feed, result), id);
            return;
        }
        channel.tail.append(buffer_.data(), std::min<std::size_t>(result, buffer_.size()));
        const std::size_t records = channel.tail.size() / size;
        link_.add({channel.feed, false, id}, std::string_view{channel.tail}.substr(0, records * size), records);
        channel.tail.erase(0, records * size);
    }
}

/// The devices go first, so that the launch of each task that was read is in the queue.
bool Session::read_all() {
    for (auto& [id, device] : devices_) {
        for (Channel& channel : device.channels) {
            if (channel.is_started) read(id, channel);
        }
    }
    return records_.drain(&link_);
}

void Session::pass() {
    const std::int64_t began_ns = live::now_ns();
    bool is_flushed = true;
    for (const auto& [id, device] : devices_) {
        for (const Channel& channel : device.channels) {
            if (channel.is_started) is_flushed &= driver_.flush(id, channel.feed) == 0;
        }
    }
    const bool is_whole = read_all();
    link_.end_pass();
    if (link_.is_full()) return;

    const auto watch = [this](Counter& counter) {
        if (const auto bracket = counter.is_due() ? counter.bracket() : std::nullopt) link_.send(*bracket);
    };
    watch(host_counter_);
    for (auto& [id, device] : devices_) {
        if (device.is_in_use && device.is_anchored) watch(device.counter);
    }
    if (is_whole) link_.send(live::Reached{began_ns - (is_flushed ? lateness_ns : unflushed_lateness_ns)});
}

}  // namespace npupipe::collector
