#include "sim/sample_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/chip.hpp"
#include "sim/metadata.hpp"
#include "sim/names.hpp"
#include "wire/sample_records.hpp"

namespace npupipe::sim {
namespace {

/// While the device communicates, in bytes for each ns. The port's speed is 25 of those.
constexpr std::uint64_t hccs_rate = 20;
constexpr std::uint64_t roce_rate = 24;
constexpr std::uint64_t port_megabits = 200'000;
constexpr std::uint64_t packet_bytes = 4096;

std::uint32_t low_half(std::uint64_t value) { return static_cast<std::uint32_t>(value); }

}  // namespace

void SampleWriter::Load::add(const TrueTask& task) {
    ns += std::max<std::int64_t>(task.end_ns - std::max(task.start_ns, until_ns), 0);
    until_ns = std::max(until_ns, task.end_ns);
}

std::int64_t SampleWriter::Load::take(std::int64_t time_ns) {
    const std::int64_t later_ns = std::clamp<std::int64_t>(until_ns - time_ns, 0, ns);
    return std::exchange(ns, later_ns) - later_ns;
}

SampleWriter::SampleWriter(std::filesystem::path capture, const Scenario& scenario)
    : capture_{std::move(capture)},
      interval_ns_{scenario.sampling_interval.count()},
      anchor_ns_{anchor_unix_ns + scenario.clock.host_offset_ns},
      has_soc_samples_{chip_named(scenario.chip).platform == 5},
      elapsed_ns_{anchor_lead.count()} {
    for (const std::uint32_t id : scenario.device_ids()) devices_.emplace(id, Device{device_clock(scenario, id)});
}

void SampleWriter::add(const TrueTask& task) {
    while (anchor_ns_ + elapsed_ns_ <= task.start_ns) sample();
    Device& device = devices_.at(task.device);
    if (task.collective != 0) {
        device.communication.add(task);
    } else if (!task.op_name.empty()) {
        device.kernels.add(task);
    }
}

void SampleWriter::finish(bool killed) {
    sample();
    for (auto& file : files_) file.second.close(killed);
}

void SampleWriter::sample() {
    for (auto& [id, device] : devices_) {
        const auto kernel_ns = static_cast<std::uint64_t>(device.kernels.take(anchor_ns_ + elapsed_ns_));
        const auto communication_ns = static_cast<std::uint64_t>(device.communication.take(anchor_ns_ + elapsed_ns_));
        device.link_bytes += communication_ns * roce_rate;
        const std::int64_t monotonic_ns = device.clock.anchor / device.clock.hz * ns_per_second + elapsed_ns_;
        const Moment now{id,
                         device.clock.ticks(Time{elapsed_ns_} - anchor_lead),
                         static_cast<std::uint64_t>(monotonic_ns),
                         kernel_ns,
                         communication_ns,
                         device.link_bytes};
        write_memory(now);
        write_links(now);
        if (has_soc_samples_) write_soc(now);
    }
    write_host();
    elapsed_ns_ += interval_ns_;
    ++samples_;
}

void SampleWriter::write_memory(const Moment& now) {
    const auto time_us = static_cast<std::uint64_t>(elapsed_ns_ / 1000);
    for (const std::uint32_t event : {0U, 1U}) {
        for (const std::uint32_t part : {0U, 1U, 2U, 3U}) {
            const std::uint64_t count = now.kernel_ns * (event == 0 ? 6 : 2) + 10 + part;
            write_record(now, "hbm.data", wire::EventCount{time_us, count, event, part});
            const wire::DdrCount ddr{low_half(time_us), low_half(count / 50), event, part, wire::DdrCount::all_masters};
            write_record(now, "ddr.data", ddr);
        }
    }
    const std::uint64_t requests = now.kernel_ns / 1000 + 20;
    const std::array<std::uint64_t, 8> counts{requests, requests / 2, 3, 2, requests, requests / 3, 9, samples_ % 5};
    for (const std::uint32_t part : {0U, 1U, 2U, 3U}) {
        for (std::size_t i = 0; i < counts.size(); ++i)
            write_record(now, "llc.data", wire::EventCount{time_us, counts[i] + part, wire::llc_read_events[i], part});
    }
}

void SampleWriter::write_links(const Moment& now) {
    wire::PcieSample pcie{now.monotonic_ns, now.device};
    for (std::uint32_t i = 0; i < pcie.values.size(); ++i)
        pcie.values[i] = (10 + i / 3 + samples_ % 7) * std::array{1U, 5U, 2U}[i % 3];
    write_record(now, "pcie.data", pcie);

    const std::string time =
        fmt::format("{}:{:09}", now.monotonic_ns / ns_per_second, now.monotonic_ns % ns_per_second);
    const std::uint64_t hccs_bytes = now.link_bytes / roce_rate * hccs_rate;
    if (samples_ == 0)
        write_text(path_of(now, "hccs.data"), "time_stamp(s):time_stamp(ns) send_amount receive_amount\n");
    write_text(path_of(now, "hccs.data"),
               fmt::format("{} {} {}\n", time, hccs_bytes + 64ULL * samples_, hccs_bytes / 2));

    const double share = static_cast<double>(now.communication_ns) / static_cast<double>(interval_ns_);
    const auto rate = static_cast<std::uint64_t>(share * roce_rate * 1e9);
    const auto direction = [&](std::uint64_t part) {
        return fmt::format("{} {} {} {} {} {}", rate / part / packet_bytes, rate / part,
                           now.link_bytes / part / packet_bytes, now.link_bytes / part, samples_ / 8, samples_ / 16);
    };
    if (samples_ == 0) {
        for (const char* name : {"nic.data", "roce.data"})
            write_text(path_of(now, name), "time bandwidth rxPacket/s rxByte/s\n");
    }
    write_text(path_of(now, "nic.data"),
               fmt::format("{} {} {} {} 0\n", time, port_megabits, direction(900), direction(1000)));
    write_text(path_of(now, "roce.data"),
               fmt::format("{} {} {} {} 0\n", time, port_megabits, direction(2), direction(1)));

    const std::uint64_t packets = now.link_bytes / packet_bytes;
    write_text(path_of(now, "netdev_stats.data"),
               fmt::format("{0} {1} 0 {2} {3} 0 0 {4} {5} 0 0 {1} 0 {6} {7} {8}\n", anchor_monotonic_ns + elapsed_ns_,
                           samples_ / 4, now.link_bytes, now.link_bytes / 2, packets, packets / 2, samples_ / 8,
                           now.link_bytes / 1000, now.link_bytes / 900));
}

void SampleWriter::write_soc(const Moment& now) {
    const std::uint32_t percent = low_half(100 * now.kernel_ns / static_cast<std::uint64_t>(interval_ns_));
    write_record(now, "qos.data", wire::QosSample{{}, now.ticks, {900 + samples_ % 50, 15 * percent}});

    const auto put = [&](unsigned bits, unsigned part, const std::array<std::uint32_t, 8>& words) {
        const wire::SocSample record{.header = {static_cast<std::uint16_t>(bits), wire::device_magic},
                                     .time = now.ticks,
                                     .part = static_cast<std::uint16_t>(part),
                                     .words = words};
        write_record(now, "stars_soc_profile.data", record);
    };
    constexpr unsigned link_shift = 10;
    const std::uint32_t sent = low_half(now.communication_ns);
    put(wire::SocSample::levels, 0, {percent / 20 << 3U | percent / 15});
    for (const unsigned part : {0U, 1U}) {
        put(wire::SocSample::accelerator, part, {percent / 20, 0, percent / 15 + part, 0, 1 - part, 0, 2});
        put(wire::SocSample::sio, part, {sent / 9, sent / 8, 7, sent + part, sent / 7, sent / 6, 5, sent / 2});
    }
    put(wire::SocSample::chip_link | unsigned{wire::SocSample::pa_link} << link_shift, 1, {sent / 2, 0, sent});
    put(wire::SocSample::chip_link | unsigned{wire::SocSample::pcie_link} << link_shift, 0, {percent, 0, 3});
}

/// The main thread is always busy, and a helper never.
void SampleWriter::write_host() {
    constexpr std::int64_t ns_per_jiffy = 10'000'000;
    const std::int64_t monotonic_ns = anchor_monotonic_ns + elapsed_ns_;
    const std::int64_t jiffies = monotonic_ns / ns_per_jiffy;
    std::string text = fmt::format("time {}\n{}.{:02} 0.00\n", monotonic_ns, jiffies / 100, jiffies % 100);
    for (const std::int64_t thread : {0, 1}) {
        text +=
            fmt::format("{} ({}) S 1 1 1 0 -1 0 0 0 0 0 {} 2 0 0 20 0 2 0 1 1 1 0 0 0 0 0 0 0 0 0 0 0 0 0 17 {} 0\n",
                        process_id + thread, program_name, thread == 0 ? elapsed_ns_ / ns_per_jiffy : 0, 3 + thread);
    }
    write_text("host/data/host_cpu.data", text);
    write_text("host/data/host_mem.data",
               fmt::format("{} 9000000 {} 1000 1 0 500 0\n", monotonic_ns, 2'000'000 + 300 * (samples_ % 1000)));
}

template <class Record>
void SampleWriter::write_record(const Moment& now, std::string_view name, const Record& record) {
    file(path_of(now, name), wire::SlicedFile::usual_size)
        .write({reinterpret_cast<const char*>(&record), sizeof record});
}

/// The vendor's exporter reads each slice of text by itself, so there is only one.
void SampleWriter::write_text(const std::string& path, std::string_view text) { file(path, UINT64_MAX).write(text); }

std::string SampleWriter::path_of(const Moment& now, std::string_view name) {
    return fmt::format("device_{0}/data/{1}.{0}", now.device, name);
}

wire::SlicedFile& SampleWriter::file(const std::string& path, std::uint64_t slice_bytes) {
    auto found = files_.find(path);
    if (found == files_.end())
        found = files_.try_emplace(path, capture_ / path, [slice_bytes] { return slice_bytes; }).first;
    return found->second;
}

}  // namespace npupipe::sim
