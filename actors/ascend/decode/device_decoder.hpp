// Decodes the devices' channels: task begins and ends, stream ends and PMU counters.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>

#include "decode/decoder.hpp"
#include "decode/device_tables.hpp"
#include "decode/frequency_log.hpp"
#include "decode/l2_log.hpp"
#include "decode/log_reader.hpp"
#include "decode/rehearsal.hpp"
#include "decode/tracked_tasks.hpp"
#include "decode/untimed_counters.hpp"
#include "engine/outlet.hpp"

namespace npupipe::actors {

/// Within a stretch of time the log goes out last, so that a task's counters come before its end.
class DeviceDecoder final : public Decoder {
public:
    /// The AI CPU's records use the host's dictionary. Without `names`, it is read here if such records come.
    DeviceDecoder(std::shared_ptr<const CaptureInfo> capture, core::Outlet& outlet, HostNames* names = nullptr);

    bool wants(const wire::Channel& channel) const override;
    void add(const wire::Channel& channel, std::unique_ptr<ByteSource> source) override;
    core::Watermark safe_until(core::Watermark horizon) override;
    void decode(core::Watermark until) override;

    /// For a Rehearsal's own decoder, before any channel is added.
    void forgo_rehearsals() { may_rehearse_ = false; }
    const ReplayAudit& audit_of(std::uint32_t device) { return device_of(device).untimed_counters->audit(); }

private:
    /// A channel whose records carry a rolling counter.
    struct Sequenced {
        std::optional<RecordStream> stream;
        std::optional<unsigned> last_sequence;
    };
    struct Device {
        const DeviceInfo& info;
        FrequencyLog frequencies;
        DeviceTables tables;
        TrackedTasks tracked_tasks;
        std::optional<L2Log> l2_log;
        std::unique_ptr<Rehearsal> rehearsal;
        std::unique_ptr<UntimedCounters> untimed_counters;
        Sequenced log;
        Sequenced pmu;
        std::optional<RecordStream> scheduler;
        std::uint32_t position = 0;
    };

    Device& device_of(std::uint32_t id);
    void read_encoding(core::Watermark horizon);
    void infer_encoding(const Device& device, std::span<const std::byte> log);
    std::uint32_t missing_before(const Device& device, Sequenced& channel, std::span<std::byte> records);

    void decode_scheduler(Device& device, core::Watermark until);
    DeviceMark read_mark(const Device& device, const std::byte* record) const;
    bool may_use_cores(const LogEntry& entry) const;
    void pace_counters(Device& device, std::span<const LogEntry> entries, std::uint32_t position);
    void pace_l2_log(Device& device, std::span<const LogEntry> entries);
    void decode_counters(Device& device, core::Watermark until);
    void read_log(Device& device, std::span<std::byte> bytes, core::Batch& batch);
    void decode_log(Device& device, std::span<std::byte> bytes);

    std::shared_ptr<const CaptureInfo> capture_;
    core::Outlet& outlet_;
    std::optional<HostNames> own_names_;
    std::unique_ptr<LogReader> reader_;
    std::deque<Device> devices_;
    std::array<Name, 4> core_types_;  ///< of the log's entries

    std::deque<RecordStream> encoding_specs_;
    wire::IdEncoding encoding_;
    bool knows_encoding_;
    bool may_rehearse_ = true;
    bool is_ending_ = false;  ///< only L2 counters are left
    core::Watermark decoded_until_ = 0;
};

}  // namespace npupipe::actors
