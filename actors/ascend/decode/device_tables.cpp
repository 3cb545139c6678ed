#include "decode/device_tables.hpp"

#include <tuple>
#include <utility>

#include "wire/core_records.hpp"
#include "wire/device_table_records.hpp"
#include "wire/enumerations.hpp"

namespace npupipe::actors {
namespace {

using wire::Feed;

bool is_kernel_run(const wire::AiCpuInfo& raw) { return raw.header.type == 0; }

Ticks time_of_ai_cpu(const std::byte* record) {
    const auto raw = wire::read<wire::AiCpuInfo>(record);
    return Ticks{is_kernel_run(raw) ? raw.end : raw.header.time};
}

/// On 950 it holds only the low half of the task's id.
wire::TaskKey key_of(const wire::AiCpuInfo& raw, wire::IdEncoding encoding) {
    if (encoding == wire::IdEncoding::process_wide) return {raw.task_word, wire::unknown_stream};
    return wire::task_key({0, 0, raw.stream_word, raw.task_word}, encoding);
}

Ticks short_time_of_sample(const std::byte* record) { return Ticks{wire::read<wire::NpuMemory>(record).time_us}; }

/// Garbage wraps around, and never overflows.
std::int64_t ns_between(std::uint64_t from_us, std::uint64_t to_us) {
    return static_cast<std::int64_t>((to_us - from_us) * 1000);
}

}  // namespace

DeviceTables::DeviceTables(const CaptureInfo& capture, const DeviceInfo& device, core::Outlet& outlet)
    : capture_{capture}, device_{device}, outlet_{outlet}, sample_clock_{1'000'000, Ticks{0}, device.anchor_ns} {}

void DeviceTables::add(Feed feed, std::unique_ptr<ByteSource> source) {
    RecordFormat format{sizeof(wire::NpuMemory), offsetof(wire::NpuMemory, long_time_us)};
    const TickClock* clock = &sample_clock_;
    if (feed == Feed::ai_cpu) {
        format = {sizeof(wire::AiCpuInfo), 0, 0xFFFF, wire::host_magic};
        format.time_of = time_of_ai_cpu;
        format.is_foreign = [](const std::byte* record) { return wire::read<wire::CoreReport>(record).is_pypto(); };
        clock = &device_.clock;
    } else if (feed == Feed::module_memory) {
        format = {sizeof(wire::ModuleMemory), offsetof(wire::ModuleMemory, host_time)};
        clock = &device_.host_clock;
    } else if (!capture_.has_long_sample_times) {
        format.time_of = short_time_of_sample;
    }
    streams_.emplace_back(std::piecewise_construct, std::tuple{feed},
                          std::forward_as_tuple(std::move(source), format, *clock, device_.id, outlet_.account()));
}

core::Watermark DeviceTables::safe_until(core::Watermark horizon) {
    core::Watermark until = horizon;
    for (auto& [feed, stream] : streams_) until = std::min(until, stream.safe_until(horizon));
    return until;
}

void DeviceTables::decode(core::Watermark until, wire::IdEncoding encoding) {
    for (auto& [feed, stream] : streams_) {
        const wire::Bytes records = stream.take(until);
        while (stream.take_gap_before(Ticks{UINT64_MAX})) continue;  // each record stands by itself
        if (records.empty()) continue;
        if (feed == Feed::ai_cpu) {
            decode_ai_cpu(stream, records, encoding);
        } else if (feed == Feed::module_memory) {
            decode_modules(records);
        } else {
            decode_memory(stream, records);
        }
    }
}

void DeviceTables::decode_ai_cpu(const RecordStream& stream, wire::Bytes records, wire::IdEncoding encoding) {
    core::Account& account = outlet_.account();
    const TickClock& clock = device_.clock;
    const auto is_plausible = [&](auto... ticks) { return (clock.is_plausible(Ticks{ticks}) && ...); };
    const auto ns = [&](std::uint64_t ticks) { return clock.unix_ns(Ticks{ticks}); };
    core::BatchRef batch = outlet_.pool().make<AiCpuRun>();
    for (std::size_t at = 0; at < records.size(); at += sizeof(wire::AiCpuInfo)) {
        const auto raw = wire::read<wire::AiCpuInfo>(&records[at]);
        if (!is_kernel_run(raw)) {
            account.drop(core::reason::record_unused);
            if (std::exchange(has_unread_ai_cpu_records_, true)) continue;
            account.note(core::reason::file_not_read, 1, {device_.id, 0, stream.name() + ", but for its kernels"});
        } else if (!is_plausible(raw.start, raw.submitted, raw.returned)) {
            account.drop(core::reason::record_corrupt, 1, {device_.id, 0, stream.name() + " holds garbage"});
        } else if (raw.end == 0 || ns(raw.start) < device_.start_ns) {
            account.drop(core::reason::before_start);
        } else {
            const wire::TaskKey key = key_of(raw, encoding);
            batch->append(AiCpuRun{
                .at = {ns(raw.start), device_.id},
                .task = {key.id, key.stream},
                .compute_ns = ns_between(raw.compute_start_us, raw.copy_start_us),
                .copy_ns = ns_between(raw.copy_start_us, raw.copy_end_us),
                .task_ns = ns(raw.end) - ns(raw.start),
                .dispatch_ns = ns_between(0, raw.dispatch_us),
                .total_ns = ns(raw.returned) - ns(raw.submitted),
            });
        }
    }
    outlet_.emit(std::move(batch));
}

void DeviceTables::decode_modules(wire::Bytes records) {
    core::BatchRef batch = outlet_.pool().make<ModuleMemory>();
    for (std::size_t at = 0; at < records.size(); at += sizeof(wire::ModuleMemory)) {
        const auto raw = wire::read<wire::ModuleMemory>(&records[at]);
        batch->append(ModuleMemory{{device_.host_clock.unix_ns(Ticks{raw.host_time}), device_.id},
                                   raw.module,
                                   outlet_.names().try_intern(wire::module_name(raw.module)),
                                   raw.bytes});
    }
    outlet_.emit(std::move(batch));
}

void DeviceTables::decode_memory(const RecordStream& stream, wire::Bytes records) {
    core::BatchRef batch = outlet_.pool().make<DeviceMemory>();
    for (std::size_t at = 0; at < records.size(); at += sizeof(wire::NpuMemory)) {
        const auto raw = wire::read<wire::NpuMemory>(&records[at]);
        const Stamp stamp{sample_clock_.unix_ns(stream.time_of(&records[at])), device_.id};
        batch->append(DeviceMemory{stamp, raw.is_device != 0, raw.ddr_bytes, raw.hbm_bytes});
    }
    outlet_.emit(std::move(batch));
}

}  // namespace npupipe::actors
