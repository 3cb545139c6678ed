// The clocks of one capture, as its anchors give them, and each device's offset from the host.
#pragma once

#include <optional>

#include "clock/device_offset.hpp"
#include "decode/records.hpp"
#include "engine/outlet.hpp"

namespace npupipe::actors {

/// A batch of tasks is held back until all of them have their offsets. An exported profile has the same offsets, though
/// its times are already in ns.
class AnchoredClocks {
public:
    static constexpr std::size_t max_held_batches = 256;

    explicit AnchoredClocks(core::Outlet& outlet) : outlet_{outlet} {}

    /// Takes a batch with a capture record. Throws if an earlier one was of another capture.
    void open(core::Batch& batch);

    /// Whether the profile was already exported, and has the launch times from which offsets are estimated.
    bool wants_timed_records() const { return wants_timed_records_; }

    void convert(std::span<TickSpan> spans) const;
    void convert(std::span<TickTask> tasks) const;

    /// These take times in ns. The batch must be one that nothing else refers to, and is emitted later.
    void add_spans(std::span<const npupipe_span> spans);
    void add_tasks(core::BatchRef batch);

    /// Returns the watermark of what has been emitted.
    core::Watermark advance(core::Watermark time);
    /// Emits all tasks, with the offsets that are known so far.
    void flush() { release(0); }
    /// Emits a ClockOffset for each device too.
    void finish();

private:
    enum class Waits : std::uint8_t { unknown, for_nothing, for_stream, for_device };
    struct Held {
        core::BatchRef batch;
        core::Watermark watermark;  ///< the last one that came before the batch
    };

    Waits waits_of(core::Name call);
    void release(std::size_t most_held);

    core::Outlet& outlet_;
    std::shared_ptr<const CaptureInfo> capture_;
    std::vector<std::optional<DeviceOffset>> devices_;  ///< by id
    bool wants_timed_records_ = false;
    std::vector<Waits> waits_by_name_id_;
    Fifo<Held> held_;
    std::uint64_t released_batches_ = 0;
    core::Watermark received_ = core::start_of_time;
};

}  // namespace npupipe::actors
