#include "capture/metadata.hpp"

#include <fmt/core.h>
#include <npupipe/plugin.h>

#include <stdexcept>
#include <utility>

#include "capture/metadata_file.hpp"
#include "support/parsing.hpp"
#include "wire/host_records.hpp"

namespace npupipe::actors {
namespace {

/// Bounds on the times in metadata, which keep every sum of them inside 64 bits.
constexpr std::int64_t max_unix_us = 4'100'000'000'000'000;  // the year 2099
constexpr std::int64_t max_uptime_ns = 2'000'000'000'000'000'000;
constexpr std::uint64_t gigahertz = 1'000'000'000;

/// The files of host/, or of one device_<N>/. Each folder has clock anchors of its own.
class Folder {
public:
    Folder(const CaptureInfo& capture, const MetadataReader& read, std::optional<std::uint32_t> device)
        : capture_{capture},
          read_{read},
          folder_{device ? fmt::format("device_{}/", *device) : "host/"},
          suffix_{device ? fmt::format(".{}", *device) : ""} {}

    MetadataFile open(std::string_view name) const {
        const std::string path = fmt::format("{}{}{}", folder_, name, name == "sample.json" ? "" : suffix_);
        std::string text;
        try {
            text = read_(path);
        } catch (const std::runtime_error& error) {
            throw std::runtime_error(fmt::format("{}: {}", capture_.locate(path), error.what()));
        }
        return {capture_.locate(path), text};
    }

private:
    const CaptureInfo& capture_;
    const MetadataReader& read_;
    std::string folder_;
    std::string suffix_;
};

/// When a folder's collection began, on two clocks.
struct Start {
    explicit Start(const MetadataFile& file)
        : unix_ns{file.integer("/collectionTimeBegin", 0, max_unix_us) * 1000},
          monotonic_ns{file.integer("/clockMonotonicRaw", 0, max_uptime_ns)} {}

    /// The Unix time at which the counter of a start log was read.
    std::int64_t anchor_ns(const MetadataFile& host_log, std::uint64_t host_hz) const {
        const auto hz = static_cast<std::int64_t>(host_hz == 0 ? gigahertz : host_hz);
        const std::int64_t lag_ticks = host_log.find_integer("/cntvct_diff", 0, hz * 3600).value_or(0);
        const auto lag_ns = static_cast<std::int64_t>(__int128_t{lag_ticks} * gigahertz / hz);
        return host_log.integer("/clock_monotonic_raw", 0, max_uptime_ns) + lag_ns + unix_ns - monotonic_ns;
    }

    std::int64_t unix_ns;
    std::int64_t monotonic_ns;
};

/// 0 without a usable end_info, as in a capture that was killed or is still going on. No record depends on it.
std::int64_t end_ns_of(const Folder& folder) {
    try {
        return folder.open("end_info").integer("/collectionTimeEnd", 0, max_unix_us) * 1000;
    } catch (const std::runtime_error&) {
        return 0;
    }
}

Ticks counter_of(const MetadataFile& log) { return static_cast<Ticks>(log.integer("/cntvct", 0, INT64_MAX)); }

std::uint32_t count_of(const MetadataFile& file, std::string_view key) {
    return static_cast<std::uint32_t>(file.find_integer(key, 0, UINT32_MAX).value_or(0));
}

std::vector<std::uint16_t> read_events(const MetadataFile& sample, std::string_view events_key) {
    std::vector<std::uint16_t> events;
    const std::string list = sample.text(events_key);
    for (std::string_view rest = list; !rest.empty() && events.size() < NPUPIPE_MAX_COUNTERS;) {
        std::string_view digits = text::trimmed(text::cut(rest, ','));
        if (digits.starts_with("0x") || digits.starts_with("0X")) digits.remove_prefix(2);
        const std::optional<std::uint16_t> event = text::number<std::uint16_t>(digits, 16);
        if (!event) sample.refuse(events_key, "is not a list of hexadecimal event ids");
        events.push_back(*event);
    }
    return events;
}

std::optional<PmuSetup> read_pmu(const MetadataFile& sample) {
    const bool is_sampled = sample.text("/ai_core_profiling_mode") == "sample-based" ||
                            sample.text("/aiv_profiling_mode") == "sample-based";
    if (is_sampled || sample.text("/ai_core_profiling") != "on") return std::nullopt;
    return PmuSetup{{sample.text("/ai_core_metrics"), read_events(sample, "/ai_core_profiling_events")},
                    {sample.text("/aiv_metrics"), read_events(sample, "/aiv_profiling_events")}};
}

void read_host(CaptureInfo& capture, const Folder& folder) {
    const MetadataFile info = folder.open("info.json");
    const std::int64_t platform = info.integer("/platform_version", 0, INT32_MAX);
    try {
        capture.chip = &wire::chip_of(platform);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format("{}: {}", capture.locate("host/info.json"), error.what()));
    }
    // Releases write "NA" or -1 where there is no process or rank.
    capture.process = text::number<std::uint32_t>(info.text("/pid")).value_or(0);
    capture.rank = text::number<std::uint32_t>(info.text("/rank_id"));
    capture.host_name = info.text("/hostname");
    capture.host_uid = info.text("/hostUid");

    const Start start{folder.open("start_info")};
    capture.start_ns = start.unix_ns;
    capture.end_ns = end_ns_of(folder);
    capture.has_long_sample_times = info.text("/version") == "2.0";
    capture.monotonic_clock = {gigahertz, static_cast<Ticks>(start.monotonic_ns), start.unix_ns};
    if (const std::uint64_t hz = info.frequency("/CPU/0/Frequency"); hz != 0) {
        const MetadataFile log = folder.open("host_start.log");
        capture.host_clock = {hz, counter_of(log), start.anchor_ns(log, hz)};
    } else {  // timestamps are monotonic ns already
        capture.host_clock = capture.monotonic_clock;
    }
}

bool has_details(const MetadataFile& sample) {
    std::string level = sample.text("/profLevel");
    if (level.empty()) level = sample.text("/prof_level");
    return level != "l0" && level != "level0";
}

/// One set-up serves the whole process, and each folder has a copy. Without any, there are only names and times.
void read_settings(CaptureInfo& capture, const std::vector<Folder>& folders) {
    bool has_level = false;
    for (const Folder& folder : folders) {
        try {
            const MetadataFile sample = folder.open("sample.json");
            if (!std::exchange(has_level, true)) capture.has_details = has_details(sample);
            if (!capture.pmu) capture.pmu = read_pmu(sample);
            if (capture.l2_events.empty()) capture.l2_events = read_events(sample, "/l2CacheTaskProfilingEvents");
        } catch (const std::runtime_error& error) {
            capture.unreadable_settings.emplace_back(error.what());
        }
    }
}

void read_device(CaptureInfo& capture, const Folder& folder, std::uint32_t id) {
    constexpr std::string_view frequency_key = "/DeviceInfo/0/hwts_frequency";
    const MetadataFile info = folder.open("info.json");
    const std::uint64_t hz = info.frequency(frequency_key);
    if (hz == 0) info.refuse(frequency_key, "is missing");
    const Start start{folder.open("start_info")};
    const MetadataFile host_log = folder.open("host_start.log");
    const std::uint64_t host_hz = info.frequency("/CPU/0/Frequency");
    const std::int64_t anchor_ns = start.anchor_ns(host_log, host_hz);
    const std::optional<std::int64_t> host_ticks = host_log.find_integer("/cntvct", 0, INT64_MAX);
    capture.devices.push_back({
        .id = id,
        .clock = {hz, counter_of(folder.open("dev_start.log")), anchor_ns},
        .host_clock = host_hz != 0 && host_ticks ? TickClock{host_hz, static_cast<Ticks>(*host_ticks), anchor_ns}
                                                 : capture.host_clock,
        .start_ns = start.unix_ns,
        .anchor_ns = anchor_ns,
        .rated_mhz = static_cast<std::uint32_t>(info.frequency("/DeviceInfo/0/aic_frequency") / 1'000'000),
        .cube_cores = count_of(info, "/DeviceInfo/0/ai_core_num"),
        .vector_cores = count_of(info, "/DeviceInfo/0/aiv_num"),
        .end_ns = end_ns_of(folder),
    });
}

}  // namespace

const DeviceInfo* CaptureInfo::device(std::uint32_t id) const {
    const auto found = std::find_if(devices.begin(), devices.end(), [&](const DeviceInfo& d) { return d.id == id; });
    return found == devices.end() ? nullptr : &*found;
}

void CaptureInfo::set_clock(std::uint32_t id, const TickClock& clock) {
    if (id == NPUPIPE_NONE) host_clock = clock;
    for (DeviceInfo& each : devices) {
        if (each.id == id) each.clock = clock;
    }
}

std::string CaptureInfo::locate(std::string_view path) const {
    return folder.empty() ? std::string{path} : fmt::format("{}/{}", folder, path);
}

std::optional<std::uint32_t> device_of_folder(std::string_view name) {
    const std::optional<std::uint32_t> id =
        text::cut(name, '_') == "device" ? text::number<std::uint32_t>(name) : std::nullopt;
    return id <= wire::device_number_mask ? id : std::nullopt;
}

CaptureInfo read_metadata(std::string folder, const std::set<std::uint32_t>& devices, const MetadataReader& read) {
    CaptureInfo capture{std::move(folder)};
    std::vector<Folder> folders{{capture, read, std::nullopt}};
    read_host(capture, folders.front());
    for (const std::uint32_t id : devices) {
        try {
            read_device(capture, Folder{capture, read, id}, id);
            folders.emplace_back(capture, read, id);
        } catch (const std::runtime_error& error) {
            capture.unreadable_devices.emplace_back(error.what());
        }
    }
    read_settings(capture, folders);
    return capture;
}

}  // namespace npupipe::actors
