#include "session.hpp"

#include <cstdlib>
#include <utility>

#include "context.hpp"
#include "process/profapi.hpp"

namespace npupipe::collector {
namespace {

namespace hal = wire::hal;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using What = live::Problem::What;
using wire::Feed;

constexpr std::int64_t second = 1'000'000'000;
/// From a record's stamp to its report.
constexpr std::int64_t lateness_ns = 5'000'000;
/// How long a device that is not flushed is taken to hold records back.
constexpr std::int64_t unflushed_lateness_ns = second / 4;
/// How long a pass waits for a flush. One that takes longer serves a later pass.
constexpr auto flush_wait = 5ms;
/// While a call blocks, what has been read is sent this often.
constexpr auto send_period = 20ms;
constexpr std::size_t read_bytes = 2 << 20;
constexpr int max_reads = 4096;

std::string describe_failure(Feed feed, int status) {
    const std::string channel = feed == Feed::soc_log ? "the task log" : feed == Feed::pmu ? "the PMU" : "the ts track";
    const std::string code = " (error " + std::to_string(status) + ')';
    switch (status) {
        case hal::status::busy:
            return channel + " is held by another process" + code + ": stop the msprof or other profiler that uses it";
        case hal::status::wrong_state:
        case hal::status::started_on_device:
            return channel + " is in use in this process" + code + ": turn its own profiler off";
        case hal::status::device_not_set:
            return channel + " needs the device set" + code + ": call aclrtSetDevice";
        case hal::status::no_resources:
            return channel + " has no room on this virtual device" + code + ": stop other profilers on the card";
        case hal::status::timed_out:
            return channel + " got no answer from the device" + code + ": the driver's log says why";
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
      buffer_(read_bytes),
      is_midway_{is_midway} {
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
        const bool is_reset = (reset >> id & 1U) != 0;
        if (device.is_in_use && (!is_set || is_reset)) stop(id, device, is_reset);
        if (device.is_in_use && device.flush_status == hal::status::timed_out) {
            link_.count(What::channel_failed, 1, describe_failure(Feed::soc_log, device.flush_status), id);
            stop_channels(id, device);
            for (Channel& channel : device.channels) channel.has_lost = true;
        }
        if (is_set && live::now_ns() >= device.retry_ns) start(id, device);
    }
    is_midway_ = false;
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
        const std::int64_t began_ns = live::now_ns();
        const int status = while_reading([&] { return driver_.start(id, channel.feed, settings_); });
        channel.is_started = status == 0;
        if (channel.is_started && std::exchange(channel.has_run, true)) {
            link_.add_gap({channel.feed, false, id}, std::exchange(channel.has_lost, false));
        }
        if (channel.feed == Feed::soc_log) device.reached_ns = began_ns;
        if (std::exchange(channel.failure, status) != status && status != 0) {
            link_.count(What::channel_failed, 1, describe_failure(channel.feed, status), id);
        }
        if (!device.channels.front().is_started) return;  // without the log, the rest is of no use
    }
    if (std::exchange(device.is_reporting, true)) return;
    // A device that is just being set has no graph yet, and no context until the application's thread goes on.
    if (command(wire::profapi::Command::start, id, is_midway_ || !is_first_try) == 0) return;
    link_.count(What::channel_failed, 1, "libprofapi.so refused to start: check that libprofimpl.so lies beside it",
                id);
}

void Session::stop(std::uint32_t id, Device& device, bool is_reset) {
    if (std::exchange(device.is_reporting, false)) command(wire::profapi::Command::stop, id, !is_reset);
    stop_channels(id, device);
    device.is_in_use = false;
    device.retry_ns = 0;
}

/// The driver refuses to stop a channel during a flush. A stop makes the device hand over the rest, and then frees the
/// ring as soon as that has been read.
void Session::stop_channels(std::uint32_t id, Device& device) {
    if (device.flush.valid()) {
        std::future<int> flush = std::move(device.flush);
        stopping_ = id;
        while_reading([&] { return flush.get(); });
        stopping_ = live::host;
    }
    for (Channel& channel : device.channels) {
        if (!channel.is_started) continue;
        while_reading([&] { return driver_.stop(id, channel.feed); });
        channel.is_started = false;
        if (!channel.tail.empty()) link_.add({channel.feed, false, id}, std::exchange(channel.tail, {}));
    }
    device.flush_status = 0;
}

/// A start reports the graphs that were captured earlier. A stop makes them report themselves after the next start.
int Session::command(std::uint32_t verb, std::uint32_t id, bool needs_context) {
    return while_reading([&] {
        if (needs_context) enter_default_context(id);
        return host_.command(verb, settings_.switches, id);
    });
}

/// Makes a call that may block, on a thread of its own. The rings and the queue would overflow if nobody read them.
int Session::while_reading(const std::function<int()>& call) {
    std::future<int> result = std::async(std::launch::async, call);
    for (Clock::time_point sent = Clock::now(); result.wait_for(1ms) != std::future_status::ready;) {
        const bool is_whole = read_all();
        if (Clock::now() - sent < send_period) continue;
        send(is_whole);
        link_.exchange();
        sent = Clock::now();
    }
    return result.get();
}

void Session::begin_flush(std::uint32_t id, Device& device) {
    std::vector<Feed> feeds;
    for (const Channel& channel : device.channels) {
        if (channel.is_started) feeds.push_back(channel.feed);
    }
    if (feeds.empty() || device.flush_status == hal::status::timed_out) return;
    device.flush_began_ns = live::now_ns();
    device.flush = std::async(std::launch::async, [this, id, feeds] {
        int failure = 0;
        for (const Feed feed : feeds) {
            if (stopping_ == id) break;
            const int status = driver_.flush(id, feed);
            if (status == hal::status::timed_out) return status;
            if (status != 0) failure = status;
        }
        return failure;
    });
}

bool Session::end_flush(Device& device, Clock::time_point deadline) {
    if (!device.flush.valid()) return true;
    if (device.flush.wait_until(deadline) != std::future_status::ready) return false;
    device.flush_status = device.flush.get();
    const std::int64_t late_ns = device.flush_status == 0 ? lateness_ns : unflushed_lateness_ns;
    device.reached_ns = std::max(device.reached_ns, device.flush_began_ns - late_ns);
    return true;
}

/// Only whole records go on, so that a dropped pass leaves the channel aligned.
bool Session::read(std::uint32_t id, Channel& channel) {
    const std::size_t size = driver_.record_bytes(channel.feed);
    for (int reads = 0; reads < max_reads; ++reads) {
        const int result = driver_.read(id, channel.feed, buffer_);
        if (result <= 0) {
            const bool has_failed = result < 0 && result != hal::status::stopped && result != hal::status::interrupted;
            if (has_failed) link_.count(What::read_failed, 1, describe_failure(channel.feed, result), id);
            return reads > 0;
        }
        channel.tail.append(buffer_.data(), std::min<std::size_t>(result, buffer_.size()));
        const std::size_t records = channel.tail.size() / size;
        link_.add({channel.feed, false, id}, std::string_view{channel.tail}.substr(0, records * size), records);
        channel.tail.erase(0, records * size);
    }
    return true;
}

/// The devices go first, so that the launch of each task that was read is in the queue.
bool Session::read_all() {
    read_began_ns_ = live::now_ns();
    for (auto& [id, device] : devices_) {
        for (Channel& channel : device.channels) {
            if (!channel.is_started || !read(id, channel) || channel.feed != Feed::soc_log) continue;
            // While a flush hangs, only the log itself shows that the device has got further.
            device.reached_ns = std::max(device.reached_ns, read_began_ns_ - unflushed_lateness_ns);
        }
    }
    return records_.drain(&link_);
}

void Session::pass() {
    const Clock::time_point now = Clock::now();
    for (auto& [id, device] : devices_) {
        if (end_flush(device, now)) begin_flush(id, device);
    }
    for (auto& [id, device] : devices_) end_flush(device, now + flush_wait);
    send(read_all());
}

void Session::send(bool is_whole) {
    link_.end_pass();
    if (link_.is_full()) return;

    const auto watch = [this](Counter& counter) {
        if (const auto bracket = counter.is_due() ? counter.bracket() : std::nullopt) link_.send(*bracket);
    };
    watch(host_counter_);
    for (auto& [id, device] : devices_) {
        if (device.is_in_use && device.is_anchored) watch(device.counter);
    }
    std::int64_t reached_ns = read_began_ns_ - lateness_ns;
    for (const auto& [id, device] : devices_) {
        if (device.channels.front().is_started) reached_ns = std::min(reached_ns, device.reached_ns);
    }
    if (is_whole) link_.send(live::Reached{reached_ns});
}

}  // namespace npupipe::collector
