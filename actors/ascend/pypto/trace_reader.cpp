#include "pypto/trace_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <stdexcept>
#include <utility>

#include "support/parsing.hpp"
#include "wire/bytes.hpp"

namespace npupipe::actors {
namespace {

using Field = std::optional<std::int64_t>;

bool lies_in(Field field, std::int64_t least, std::int64_t most) { return field && *field >= least && *field <= most; }

std::optional<npupipe_core_type> type_of_task_lane(std::string_view name) {
    if (name == "AIC") return NPUPIPE_CORE_AIC;
    if (name == "AIV") return NPUPIPE_CORE_AIV;
    return name == "AI-CPU" ? std::optional{NPUPIPE_CORE_AI_CPU} : std::nullopt;
}

std::optional<LaneKind> kind_of_stage_lane(std::string_view name) {
    if (name == "AICPU-CTRL") return LaneKind::control;
    if (name == "AICPU-SCHED") return LaneKind::scheduler;
    if (name == "AICPU") return LaneKind::spare;
    if (name.ends_with("-AIC")) return LaneKind::cube;
    return name.ends_with("-AIV") ? std::optional{LaneKind::vector} : std::nullopt;
}

/// Reads a name such as "DEV_TASK_RCV_3(1)": the stage, its round, and its device task if it has one.
bool read_stage_name(std::string_view name, StageStamp& stamp) {
    if (name.ends_with(')')) {
        std::string_view inside = name.substr(0, name.size() - 1);
        name = text::cut(inside, '(');
        stamp.device_task = text::number<std::uint32_t>(inside).value_or(NPUPIPE_NONE);
    }
    const std::size_t last_word = name.rfind('_') + 1;
    if (const auto round = text::number<std::uint32_t>(name.substr(last_word)); round && last_word > 0) {
        stamp.round = *round;
        name = name.substr(0, last_word - 1);
    }
    using Names = std::span<const std::string_view>;
    const Names names = stamp.is_of_core() ? Names{wire::core_stage_names} : Names{wire::thread_stage_names};
    stamp.stage = static_cast<std::uint32_t>(std::find(names.begin(), names.end(), name) - names.begin());
    return stamp.stage < names.size() && stamp.round <= INT32_MAX;
}

}  // namespace

std::optional<CoreRun> run_of(const wire::CoreTimes& times, Core core, const CoreClock& clock) {
    const Field start_ns = clock.ns(times.start);
    const Field end_ns = clock.ns(times.end);
    if (!start_ns || !end_ns || times.end < times.start || times.end == 0) return std::nullopt;
    const auto leaf = times.leaf < 0 ? NPUPIPE_NONE : static_cast<std::uint32_t>(times.leaf);
    return CoreRun{*start_ns, *end_ns, core, times.device_task, times.task_id, leaf};
}

const wire::CoreArch* arch_of_stages(std::istream& text) {
    const wire::CoreArch* found = nullptr;
    read_json_lanes(text, [&](const JsonLane& lane) {
        if (found != nullptr) return;
        found = wire::find_core_arch([&](const auto& arch) { return arch.ticks_per_us == lane.ticks_per_us; });
    });
    return found;
}

const wire::CoreArch* arch_of_tasks(std::istream& text) {
    // The largest chips of DAV_2201 have one spare cube core. The AI CPU's buffer comes after those of all cores.
    constexpr std::int64_t most_cubes = wire::dav_2201.cube_cores + 1;
    bool is_larger = false;
    read_json_lanes(text, [&](const JsonLane& lane) {
        const std::int64_t last = lane.type == "AIC" ? most_cubes - 1 : most_cubes * (1 + wire::vector_cores_per_cube);
        is_larger |=
            lies_in(lane.block, last + 1, std::int64_t{wire::dav_3510.cube_cores} * (1 + wire::vector_cores_per_cube));
    });
    return is_larger ? &wire::dav_3510 : nullptr;
}

bool has_all_cores_of_910b(std::istream& text) {
    std::int64_t first_vector = INT64_MAX;
    read_json_lanes(text, [&](const JsonLane& lane) {
        if (lane.type == "AIV") first_vector = std::min(first_vector, lane.block.value_or(INT64_MAX));
    });
    return first_vector == 20 || first_vector == wire::dav_2201.cube_cores;
}

void TraceReader::read_tasks(std::istream& text, const std::string& name) {
    read_lanes(text, name, &TraceReader::add_tasks);
}

void TraceReader::read_stages(std::istream& text, const std::string& name) {
    read_lanes(text, name, &TraceReader::add_stamps);
}

void TraceReader::read_lanes(std::istream& text, const std::string& name,
                             std::size_t (TraceReader::*add_lane)(const JsonLane&)) {
    std::string problem;
    try {
        problem = read_json_lanes(text, [&](const JsonLane& lane) {
            account_.note(core::reason::record_corrupt, (this->*add_lane)(lane), {.detail = name});
        });
    } catch (const std::length_error& error) {
        throw std::runtime_error(fmt::format("{} {}", name, error.what()));
    }
    if (!problem.empty()) account_.note(core::reason::file_damaged, 1, {.detail = name + ' ' + problem});
    check_size(name);
}

void TraceReader::check_size(const std::string& name) const {
    if (trace_.runs.size() + trace_.readings.size() + trace_.stamps.size() <= max_core_entries) return;
    throw std::runtime_error(fmt::format("{} brings the device's entries to more than {}", name, max_core_entries));
}

std::size_t TraceReader::add_tasks(const JsonLane& lane) {
    const std::optional<npupipe_core_type> type = type_of_task_lane(lane.type);
    if (!type || !lies_in(lane.block, 0, max_core_index)) return std::max<std::size_t>(lane.tasks.size(), 1);
    const Core core{static_cast<std::uint32_t>(*lane.block), *type};
    if (lane.tasks.size() == wire::core_buffer::max_entries) account_.note(core::reason::core_buffer_full);
    if (lane.tasks.empty()) trace_.idle_cores.push_back(core);
    return std::count_if(lane.tasks.begin(), lane.tasks.end(), [&](const auto& task) { return !add_task(core, task); });
}

bool TraceReader::add_task(Core core, const JsonTask& task) {
    // The vendor prints these two as signed numbers, of 16 and 32 bits.
    const std::int64_t device_task = task.device_task.value_or(0);
    if (!lies_in(device_task, INT16_MIN, UINT32_MAX) || !lies_in(task.task_id, 0, UINT32_MAX)) return false;
    const wire::CoreTimes times{0, 0, static_cast<std::uint32_t>(*task.task_id), task.start.value_or(-1),
                                task.end.value_or(-1)};
    std::optional<CoreRun> run = run_of(times, core, clock_);
    if (!run) return false;
    run->device_task = static_cast<std::uint32_t>(device_task < 0 ? device_task + 0x10000 : device_task);
    run->leaf = lies_in(task.leaf, 0, INT32_MAX) ? static_cast<std::uint32_t>(*task.leaf) : NPUPIPE_NONE;
    for (const JsonSync& sync : task.syncs) {
        const Field time_ns = clock_.ns(sync.time.value_or(-1));
        const bool is_wait = sync.type == "CV_SYNC_WAIT";
        if (time_ns && lies_in(sync.index, 0, INT32_MAX) && (is_wait || sync.type == "CV_SYNC_SET")) {
            run->syncs.push_back({*time_ns, static_cast<std::uint32_t>(*sync.index), is_wait ? 1U : 0U});
        } else {
            account_.note(core::reason::sync_corrupt);
        }
    }
    trace_.runs.push_back(*std::move(run));
    return true;
}

std::size_t TraceReader::add_stamps(const JsonLane& lane) {
    const std::optional<LaneKind> kind = kind_of_stage_lane(lane.type);
    if (!kind || !lies_in(lane.block, 0, max_core_index + 1)) return lane.tasks.size();
    StageStamp blank{.kind = *kind, .lane = static_cast<std::uint32_t>(*lane.block)};
    if (blank.is_of_core() && blank.lane-- == 0) return lane.tasks.size();  // cores count from 1 here

    return std::count_if(lane.tasks.begin(), lane.tasks.end(), [&](const JsonTask& task) {
        StageStamp stamp = blank;
        const Field end_ns = clock_.ns(task.end.value_or(-1));
        if (!end_ns || !read_stage_name(task.name, stamp)) return true;
        stamp.end_ns = *end_ns;
        trace_.stamps.push_back(stamp);
        return false;
    });
}

void TraceReader::read_reports(ByteSource& source) {
    constexpr std::size_t size = sizeof(wire::CoreReport);
    std::vector<std::byte> buffer(256 * size);
    std::size_t held = 0;
    for (ByteSource::Next next = ByteSource::Next::data; next != ByteSource::Next::end;) {
        const ByteSource::Read read = source.read(std::span{buffer}.subspan(held));
        next = read.next;
        held += read.bytes;
        std::size_t at = 0;
        while (held - at >= size) {
            const auto report = wire::read<wire::CoreReport>(&buffer[at]);
            // After a gap, a slice may begin inside a record.
            at += report.header.magic == wire::host_magic ? size : 1;
            const std::size_t corrupt = report.is_pypto() ? add_report(report) : 0;
            if (corrupt > 0) account_.note(core::reason::record_corrupt, corrupt, {.detail = source.name()});
        }
        held -= at;
        std::memmove(buffer.data(), buffer.data() + at, held);
        if (next != ByteSource::Next::data && std::exchange(held, 0) > 0) {
            account_.note(core::reason::record_cut, 1, {.detail = source.name()});
        }
        check_size(source.name());
    }
}

std::size_t TraceReader::add_report(const wire::CoreReport& report) {
    constexpr std::size_t older_counters = sizeof(wire::CoreCounters) - 2 * sizeof(std::uint32_t);
    if (report.count == 0) return 0;
    const std::size_t bytes = report.header.payload_bytes - std::size_t{wire::CoreReport::own_header_bytes};
    const std::size_t stride = bytes / report.count;
    const bool has_times = report.content() == wire::CoreReport::times && stride == sizeof(wire::CoreTimes);
    const bool has_counters = report.content() == wire::CoreReport::counters &&
                              (stride == sizeof(wire::CoreCounters) || stride == older_counters);
    const std::optional<npupipe_core_type> type = core_type_of(report.core_type());
    if (bytes > report.entries.size() || !(has_counters || (has_times && type))) return report.count;

    std::size_t corrupt = 0;
    for (std::size_t i = 0; i < report.count; ++i) {
        const std::byte* entry = &report.entries[i * stride];
        if (has_counters) {
            std::memcpy(&trace_.readings.emplace_back(CoreReading{report.core()}).entry, entry, stride);
        } else if (auto run = run_of(wire::read<wire::CoreTimes>(entry), {report.core(), *type}, clock_)) {
            trace_.runs.push_back(*std::move(run));
        } else {
            ++corrupt;
        }
    }
    return corrupt;
}

}  // namespace npupipe::actors
