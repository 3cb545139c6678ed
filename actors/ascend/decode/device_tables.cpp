#include "decode/device_tables.hpp"

#include <tuple>
#include <utility>

#include "wire/device_table_records.hpp"
#include "wire/enumerations.hpp"

namespace npupipe::actors {
namespace {

using wire::Feed;

Ticks short_time_of_sample(const std::byte* record) { return Ticks{wire::read<wire::NpuMemory>(record).time_us}; }

}  // namespace

DeviceTables::DeviceTables(const CaptureInfo& capture, const DeviceInfo& device, HostNames& names, core::Outlet& outlet)
    : capture_{capture},
      device_{device},
      outlet_{outlet},
      sample_clock_{1'000'000, Ticks{0}, device.anchor_ns},
      ai_cpu_{device, names, outlet} {}

void DeviceTables::add(Feed feed, std::unique_ptr<ByteSource> source) {
    RecordFormat format{sizeof(wire::NpuMemory), offsetof(wire::NpuMemory, long_time_us)};
    const TickClock* clock = &sample_clock_;
    if (feed == Feed::ai_cpu || feed == Feed::short_ai_cpu) {
        format = feed == Feed::ai_cpu ? AiCpuLog::format() : AiCpuLog::short_format();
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
            ai_cpu_.decode(stream, records, encoding);
        } else if (feed == Feed::short_ai_cpu) {
            ai_cpu_.decode_short(stream, records);
        } else if (feed == Feed::module_memory) {
            decode_modules(records);
        } else {
            decode_memory(stream, records);
        }
    }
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
