#include "capture/metadata.hpp"

#include <fmt/core.h>
#include <npupipe/plugin.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "capture/metadata_folder.hpp"
#include "support/parsing.hpp"
#include "wire/host_records.hpp"

namespace npupipe::actors {
namespace {

constexpr std::uint64_t gigahertz = 1'000'000'000;
/// The files of one folder are written within a moment of each other. Those of another run are further apart.
constexpr std::int64_t other_run_ns = 10'000'000'000;

using Folders = std::vector<MetadataFolder>;

/// The host's copy of a file, or else the first usable copy of a device.
template <class Read>
auto read_any(const Folders& folders, std::vector<Flaw>& flaws, const Read& read) {
    try {
        return read(folders.front());
    } catch (const std::runtime_error& error) {
        for (const MetadataFolder& device : std::span{folders}.subspan(1)) {
            try {
                auto copy = read(device);
                flaws.push_back({&core::reason::file_damaged, std::string{error.what()} + "; a device's copy is used"});
                return copy;
            } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the host's error is told
            }
        }
        throw;
    }
}

/// The start of a folder's collection. If its own start_info is unusable or contradicts its other files, that of
/// another folder stands in: they differ by milliseconds.
Moment read_start(const MetadataFolder& own, const Folders& folders, const std::optional<HostLog>& log,
                  std::vector<Flaw>& flaws) {
    const std::optional<Moment> end = own.end();
    const auto fits = [&](const Moment& start) {
        return (!end || start.monotonic_ns <= end->monotonic_ns) &&
               (!log || start.monotonic_ns + other_run_ns >= log->monotonic_ns);
    };
    std::optional<Moment> start;
    std::string problem;
    try {
        start = own.start();
        if (fits(*start)) return *start;
    } catch (const std::runtime_error& error) {
        problem = error.what();
    }
    for (const MetadataFolder& other : folders) {
        try {
            const Moment copy = other.start();
            // A device that a live collector joined late has the start of the process.
            if (start && &other != &own && copy.monotonic_ns == start->monotonic_ns &&
                (!end || copy.monotonic_ns <= end->monotonic_ns))
                return copy;
            if (!fits(copy)) continue;
            if (start) problem = own.locate("start_info") + " contradicts the files beside it";
            flaws.push_back({start ? &core::reason::file_foreign : &core::reason::file_damaged,
                             fmt::format("{}; {} is used", problem, other.locate("start_info"))});
            return copy;
        } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): that folder tells of it
        }
    }
    if (!start) throw std::runtime_error(problem);
    flaws.push_back({&core::reason::file_foreign,
                     own.locate("start_info") + ", end_info and host_start.log contradict each other"});
    return *start;
}

std::int64_t end_ns_of(const MetadataFolder& folder) { return folder.end().value_or(Moment{}).unix_ns; }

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

struct Identity {
    MetadataFile info;
    std::int64_t platform;
    std::uint64_t host_hz;  ///< 0 if it has no counter
};

Identity read_identity(const MetadataFolder& folder) {
    const MetadataFile info = folder.open("info.json");
    return {info, info.integer("/platform_version", 0, INT32_MAX), info.frequency("/CPU/0/Frequency")};
}

/// The profiler writes a frequency of 1000 MHz for stamps in ns, and some hosts have a counter of just that rate. A
/// stamp tells the two apart.
bool stamps_ticks(std::uint64_t hz, const std::optional<HostLog>& log, std::optional<Ticks> stamp) {
    if (hz != gigahertz) return hz != 0;
    if (!log || !log->counter || !stamp) return false;
    const auto distance = [&](auto to) {
        const auto [low, high] = std::minmax({static_cast<std::uint64_t>(*stamp), static_cast<std::uint64_t>(to)});
        return high - low;
    };
    return distance(*log->counter) < distance(log->monotonic_ns);
}

/// Returns whether host records are stamped with the counter, and not in ns.
bool read_host(CaptureInfo& capture, const Folders& folders, std::optional<Ticks> stamp) {
    const Identity identity = read_any(folders, capture.host_flaws, read_identity);
    const MetadataFile& info = identity.info;
    try {
        capture.chip = &wire::chip_of(identity.platform);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format("{}: {}", capture.locate("host/info.json"), error.what()));
    }
    // Releases write "NA" or -1 where there is no process or rank.
    capture.process = text::number<std::uint32_t>(info.text("/pid")).value_or(0);
    capture.rank = text::number<std::uint32_t>(info.text("/rank_id"));
    capture.host_name = info.text("/hostname");
    capture.host_uid = info.text("/hostUid");
    capture.has_long_sample_times = info.text("/version") == "2.0";

    std::optional<HostLog> log;
    if (identity.host_hz != 0 && (identity.host_hz != gigahertz || stamp)) {
        log = read_any(folders, capture.host_flaws, [&](const MetadataFolder& folder) {
            const HostLog found = folder.host_log(identity.host_hz);
            if (!found.counter) throw std::runtime_error(folder.locate("host_start.log") + ": cntvct is missing");
            return found;
        });
    }
    const Moment start = read_start(folders.front(), folders, log, capture.host_flaws);
    capture.start_ns = start.unix_ns;
    capture.end_ns = end_ns_of(folders.front());
    capture.monotonic_clock = {gigahertz, static_cast<Ticks>(start.monotonic_ns), start.unix_ns};
    capture.host_clock = capture.monotonic_clock;
    if (!log || !log->counter || !stamps_ticks(identity.host_hz, log, stamp)) return false;
    capture.host_clock = {identity.host_hz, *log->counter, log->unix_ns(start) + log->lag_ns};
    return true;
}

void read_level(CaptureInfo& capture, const MetadataFile& sample) {
    std::string level = sample.text("/profLevel");
    if (level.empty()) level = sample.text("/prof_level");
    capture.has_details = level != "l0" && level != "level0";
    if (level.starts_with('l'))
        capture.level = text::number<std::uint32_t>(level.substr(level.starts_with("level") ? 5 : 1));

    // Older releases have the bits of the start command, of which the lowest is the ACL API's.
    const std::string acl = sample.text("/acl");
    if (const auto switches = text::number<std::uint64_t>(sample.text("/dataTypeConfig"))) {
        capture.records_calls = (*switches & 1U) != 0;
    } else if (!acl.empty()) {
        capture.records_calls = acl == "on";
    }
}

/// The name of the PROF_* folder that the profiler wrote to; empty if the file does not say.
std::string run_of(const MetadataFile& sample) {
    const std::string folder = sample.text("/result_dir");
    const std::size_t name = folder.rfind("PROF_");
    return name == std::string::npos ? "" : folder.substr(name, folder.find('/', name) - name);
}

/// One set-up serves the whole process, and each folder has a copy. Without any, there are only names and times.
void read_settings(CaptureInfo& capture, const Folders& folders) {
    std::optional<std::string> run;
    for (const MetadataFolder& folder : folders) {
        try {
            const MetadataFile sample = folder.open("sample.json");
            if (!run) {
                run = run_of(sample);
                read_level(capture, sample);
            } else if (run != run_of(sample)) {
                capture.host_flaws.push_back({&core::reason::file_foreign,
                                              folder.locate("sample.json") + " and the host's name different runs"});
            }
            if (!capture.pmu) capture.pmu = read_pmu(sample);
            if (capture.l2_events.empty()) capture.l2_events = read_events(sample, "/l2CacheTaskProfilingEvents");
            capture.records_l2_cache |= sample.text("/l2CacheTaskProfiling") == "on";
            if (sample.text("/ai_core_profiling") == "on") capture.metric_group = sample.text("/ai_core_metrics");
        } catch (const std::runtime_error& error) {
            capture.host_flaws.push_back({&core::reason::file_damaged, error.what()});
        }
    }
}

void read_device(CaptureInfo& capture, const MetadataFolder& folder, std::uint32_t id, const Folders& folders,
                 bool stamps_ticks) {
    constexpr std::string_view frequency_key = "/DeviceInfo/0/hwts_frequency";
    const MetadataFile info = folder.open("info.json");
    const std::uint64_t hz = info.frequency(frequency_key);
    if (hz == 0) info.refuse(frequency_key, "is missing");
    const std::uint64_t host_hz = info.frequency("/CPU/0/Frequency");
    const HostLog log = folder.host_log(host_hz);
    const MetadataFile device_log = folder.open("dev_start.log");
    if (!device_log.text("/heading").empty() && !device_log.text("/cntvct_diff").empty()) {
        device_log.refuse("/cntvct_diff", "is there, so the file is a host_start.log");
    }
    const auto counter = static_cast<Ticks>(device_log.integer("/cntvct", 0, INT64_MAX));
    const Moment start = read_start(folder, folders, log, capture.device_flaws);
    const std::int64_t anchor_ns = log.unix_ns(start) + log.lag_ns;
    const bool has_counter = stamps_ticks && host_hz != 0 && log.counter;

    if (text::number<std::uint32_t>(info.text("/pid")).value_or(capture.process) != capture.process &&
        capture.process != 0) {
        capture.device_flaws.push_back(
            {&core::reason::file_foreign, folder.locate("info.json") + " and the host's name different processes"});
    }
    capture.devices.push_back({
        .id = id,
        .clock = {hz, counter, anchor_ns},
        .host_clock = has_counter ? TickClock{host_hz, *log.counter, anchor_ns} : capture.host_clock,
        .start_ns = start.unix_ns,
        .anchor_ns = anchor_ns,
        .rated_mhz = static_cast<std::uint32_t>(info.frequency("/DeviceInfo/0/aic_frequency") / 1'000'000),
        .cube_cores = count_of(info, "/DeviceInfo/0/ai_core_num"),
        .vector_cores = count_of(info, "/DeviceInfo/0/aiv_num"),
        .end_ns = end_ns_of(folder),
    });
}

}  // namespace

void report(const std::vector<Flaw>& flaws, core::Account& account) {
    for (const Flaw& flaw : flaws) account.note(*flaw.reason, 1, {.detail = flaw.detail});
}

/// sample.json has what was in effect, so it outranks what torch_npu asked for.
ProfilerSettings CaptureInfo::settings(core::Names& names) const {
    ProfilerSettings result = torch.settings(names);
    // torch_npu's Level2 adds AI CPU and runtime records to a capture whose own level is 1.
    if (level && (!result.level || (*level == 0) != (*result.level == 0))) result.level = level;
    if (!metric_group.empty()) result.metric_group = names.intern(metric_group);
    return result;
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

CaptureInfo read_metadata(std::string folder, const std::set<std::uint32_t>& devices, const MetadataReader& read,
                          std::optional<Ticks> host_stamp) {
    CaptureInfo capture{std::move(folder)};
    Folders folders{{capture, read, std::nullopt}};
    for (const std::uint32_t id : devices) folders.emplace_back(capture, read, id);
    const bool stamps_ticks = read_host(capture, folders, host_stamp);

    Folders usable{folders.front()};
    auto own = folders.begin();
    for (const std::uint32_t id : devices) {
        try {
            read_device(capture, *++own, id, folders, stamps_ticks);
            usable.push_back(*own);
        } catch (const std::runtime_error& error) {
            capture.device_flaws.push_back({&core::reason::device_unreadable, error.what()});
        }
    }
    read_settings(capture, usable);
    return capture;
}

}  // namespace npupipe::actors
