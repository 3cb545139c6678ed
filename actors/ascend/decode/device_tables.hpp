// Decodes one device's records beside its task log: those of the AI CPU, and samples of memory.
#pragma once

#include <deque>
#include <memory>

#include "decode/ai_cpu_log.hpp"
#include "decode/record_stream.hpp"
#include "decode/records.hpp"
#include "engine/outlet.hpp"
#include "wire/channel.hpp"

namespace npupipe::actors {

class DeviceTables {
public:
    static constexpr bool reads(wire::Feed feed) {
        return (feed >= wire::Feed::ai_cpu && feed <= wire::Feed::app_memory) || feed == wire::Feed::short_ai_cpu;
    }

    DeviceTables(const CaptureInfo& capture, const DeviceInfo& device, HostNames& names, core::Outlet& outlet);

    void add(wire::Feed feed, std::unique_ptr<ByteSource> source);

    /// These work as in a Decoder.
    core::Watermark safe_until(core::Watermark horizon);
    void decode(core::Watermark until, wire::IdEncoding encoding);

private:
    void decode_modules(wire::Bytes records);
    void decode_memory(const RecordStream& stream, wire::Bytes records);

    const CaptureInfo& capture_;
    const DeviceInfo& device_;
    core::Outlet& outlet_;
    TickClock sample_clock_;
    AiCpuLog ai_cpu_;
    std::deque<std::pair<wire::Feed, RecordStream>> streams_;
};

}  // namespace npupipe::actors
