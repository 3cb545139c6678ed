#include "live/session.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "support/characters.hpp"
#include "wire/host_kinds.hpp"

namespace npupipe::actors {
namespace {

namespace live = wire::live;

std::string host_name() {
    std::array<char, 256> name{};
    ::gethostname(name.data(), name.size() - 1);
    std::string plain = text::make_printable(name.data(), "\"");
    std::erase(plain, '\\');
    return plain;
}

void check_time(std::int64_t time_ns) {
    if (time_ns < 0 || time_ns >= std::int64_t{1} << 61) throw std::runtime_error("it sent an impossible time");
}

void check(const live::Bracket& bracket) {
    check_time(bracket.earliest_ns);
    check_time(bracket.latest_ns);
    if (bracket.earliest_ns <= bracket.latest_ns && bracket.ticks < std::uint64_t{1} << 62 &&
        bracket.hz >= 2 * TickClock::min_hz && bracket.hz <= TickClock::max_hz / 2) {
        return;
    }
    throw std::runtime_error("it sent an impossible reading of a counter");
}

std::span<const live::Begin::Device> devices_of(const live::Begin& begin) {
    return std::span{begin.devices}.first(std::min(begin.device_count, wire::hal::max_devices));
}

}  // namespace

LiveSession::LiveSession(LiveRun& run, const live::Hello& hello, const wire::PmuSetup& pmu, const live::Begin& begin)
    : run_{run},
      number_{++run.sessions},
      begin_{begin},
      capture_{run.outlet, &run.spans},
      kept_until_ns_{begin.time_ns} {
    check(begin.host_clock);
    check_time(begin.time_ns);
    check_time(begin.unix_ns);
    if (!run.first) run.first = begin;
    process_ = {.platform = hello.platform,
                .driver = begin.driver_version,
                .process = hello.process,
                .program = "npupipe_live",
                .host_name = host_name(),
                .host_hz = begin.host_counts_ticks != 0 ? static_cast<std::int64_t>(begin.host_clock.hz) : 0,
                .level = run.level,
                .pmu = pmu,
                .start = {run.unix_ns(begin.time_ns), begin.time_ns}};
    const wire::Anchor anchor = anchor_at(begin.host_clock.middle_ns());
    send_start_files(process_, anchor, std::nullopt, capture_);
    // A device gets its true clock with its first bracket.
    for (const live::Begin::Device& device : devices_of(*run.first)) {
        send_start_files(process_, anchor, facts_of(device.id), capture_);
    }
    emit_one(SessionMark{number_}, run.outlet);
    capture_.info();

    process_.rank = begin.rank;
    if (!run.keep.empty()) {
        kept_.emplace(run.keep, number_, process_, make_log_reader(*capture_.info().chip, run.outlet.names()),
                      run.keep_room);
    }
    commit();
    keep([&] { send_start_files(process_, anchor, std::nullopt, *kept_); });
    add(begin.host_clock);
}

wire::DeviceFacts LiveSession::facts_of(std::uint32_t device) const {
    for (const live::Begin::Device& listed : devices_of(run_.first.value())) {
        if (listed.id == device)
            return {device, 1'000'000'000, listed.core_mhz, listed.cube_cores, listed.vector_cores};
    }
    throw std::runtime_error(fmt::format("it uses device {}, which the first process's driver does not list", device));
}

wire::Anchor LiveSession::anchor_at(std::int64_t time_ns) const {
    const live::Bracket& host = begin_.host_clock;
    const auto since = static_cast<std::int64_t>(__int128_t{time_ns - host.middle_ns()} * host.hz / 1'000'000'000);
    return {time_ns, static_cast<std::int64_t>(host.ticks) + since};
}

/// A full disk ends the keeping, and nothing else.
template <class Write>
void LiveSession::keep(const Write& write) {
    if (!kept_) return;
    try {
        write();
    } catch (const std::runtime_error& error) {
        run_.outlet.account().note(core::reason::keep_failed, 1, {.detail = error.what()});
        kept_.reset();
    }
}

void LiveSession::commit() {
    keep([&] {
        if (kept_->commit()) return;
        run_.keep_room = 0;
        run_.outlet.account().note(core::reason::keep_full, 1, {.time_ns = run_.unix_ns(kept_until_ns_)});
        stop_keeping(kept_until_ns_);
    });
}

void LiveSession::stop_keeping(std::optional<std::int64_t> time_ns) {
    KeptCapture& kept = kept_.value();
    std::vector<std::uint32_t> devices;
    for (const auto& [device, fit] : fits_) {
        if (device != NPUPIPE_NONE) devices.push_back(device);
    }
    const auto end = time_ns ? std::optional{wire::Moment{run_.unix_ns(*time_ns), *time_ns}} : std::nullopt;
    if (!fits_.empty()) kept.finish(end, devices);  // or nothing was written
    kept_.reset();
}

void LiveSession::add(const live::Bracket& bracket) {
    check(bracket);
    const auto device = static_cast<std::uint32_t>(bracket.device);
    const ClockFit::Bracket reading{Ticks{bracket.ticks}, run_.unix_ns(bracket.earliest_ns),
                                    run_.unix_ns(bracket.latest_ns)};
    if (device != NPUPIPE_NONE && !fits_.contains(device)) {
        wire::DeviceFacts facts = facts_of(device);
        facts.hz = static_cast<std::int64_t>(bracket.hz);
        facts.ticks = static_cast<std::int64_t>(bracket.ticks);
        keep([&] { send_start_files(process_, anchor_at(bracket.middle_ns()), facts, *kept_); });
    }
    const auto [fit, is_new] = fits_.try_emplace(device, bracket.hz, reading);
    if (!is_new) fit->second.add(reading);
    capture_.set_clock(device, fit->second.line());
    emit_one(SessionMark{number_}, run_.outlet);
    emit_one(ClockReading{device, bracket.hz, reading, fit->second.line()}, run_.outlet);
}

void LiveSession::add(const wire::Channel& channel, wire::Bytes bytes) {
    if (!wire::is_collected(channel.feed) ||
        (wire::is_device_feed(channel.feed) ? !fits_.contains(channel.device) || channel.aging : channel.device != 0)) {
        throw std::runtime_error("it sent data of an unknown channel");
    }
    if (channel.feed == wire::Feed::soc_log) run_.log_bytes += bytes.size();
    capture_.on_data(channel, bytes);
    if (kept_) kept_->on_data(channel, bytes);
}

void LiveSession::add_gap(const wire::Channel& channel, bool has_lost) {
    add(channel, {});
    capture_.on_gap(channel);
    keep([&] { has_lost ? kept_->skip(channel) : kept_->restart(channel); });
}

void LiveSession::reach(std::int64_t time_ns) {
    check_time(time_ns);
    horizon_ = std::max(horizon_, run_.unix_ns(time_ns));
    commit();
    kept_until_ns_ = std::max(kept_until_ns_, time_ns);
}

void LiveSession::end(std::optional<std::int64_t> time_ns) {
    if (time_ns) check_time(*time_ns);
    commit();
    keep([&] { stop_keeping(time_ns); });
    capture_.close();
    horizon_ = core::end_of_time;
}

bool LiveSession::decode() {
    emit_one(SessionMark{number_}, run_.outlet);
    const std::uint64_t kernels = capture_.kernels();
    const core::Watermark reached = capture_.decode(horizon_);
    run_.kernels += capture_.kernels() - kernels;
    emit_one(SessionMark{number_, reached, begin_.is_midway != 0, ends_midway_}, run_.outlet);
    return reached != horizon_;
}

}  // namespace npupipe::actors
