#include "transforms/clock.hpp"

#include <optional>

#include "clock/device_offset.hpp"
#include "clock/fitted_clocks.hpp"
#include "decode/capture_record.hpp"

namespace npupipe::actors {
namespace {

enum class Waits : std::uint8_t { unknown, for_nothing, for_stream, for_device };

/// ACL's calls, with or without a timeout, and the runtime's.
Waits what_it_waits_for(std::string_view call) {
    if (call.starts_with("aclrtSynchronizeStream") || call.starts_with("StreamSynchronize")) return Waits::for_stream;
    if (call.starts_with("aclrtSynchronizeDevice") || call.starts_with("DeviceSynchronize")) return Waits::for_device;
    return Waits::for_nothing;
}

/// A batch of tasks leaves once they all have their offsets. Other records go ahead.
class Clock final : public core::Actor {
public:
    static constexpr std::size_t max_held_batches = 256;

    Clock(const Options& /*options*/, core::Outlet& outlet) : outlet_{outlet} {}

    void on_batch(core::BatchRef batch) override {
        if (batch->holds<SessionMark>()) return fitted_.follow(batch->records<SessionMark>().front());
        if (batch->holds<ClockReading>()) return fitted_.add(batch->records<ClockReading>().front());
        if (batch->holds<CaptureRecord>()) {
            adopt_capture(*batch, capture_);
            if (devices_.empty()) add_devices();
        } else if (batch->holds<TickSpan>()) {
            batch = outlet_.own(std::move(batch));
            const std::span spans = batch->records<TickSpan>();
            fitted_.is_in_session() ? fitted_.convert(spans) : convert(spans);
            batch->relabel<npupipe_span>();
        } else if (batch->holds<TickTask>() && fitted_.is_in_session()) {  // its times need no offset
            batch = outlet_.own(std::move(batch));
            fitted_.convert(batch->records<TickTask>());
            batch->relabel<npupipe_task>();
        } else if (batch->holds<TickTask>()) {
            batch = outlet_.own(std::move(batch));
            convert(batch->records<TickTask>());
            batch->relabel<npupipe_task>();
            held_.push_back({std::move(batch), received_});
            return release(max_held_batches);
        }
        outlet_.emit(std::move(batch));
    }

    core::Watermark on_watermark(core::Watermark time) override {
        received_ = time;
        for (std::optional<DeviceOffset>& device : devices_) {
            if (device) device->advance(time);
        }
        release(max_held_batches);
        // Only what comes after the last record may carry the end of time.
        return std::min(held_.empty() ? time : held_.front().watermark, core::end_of_time - 1);
    }

    void on_flush() override { release(0); }

    void finish(npupipe_ending /*ending*/) override {
        release(0);
        core::BatchRef reports = outlet_.pool().make<ClockOffset>();
        for (std::optional<DeviceOffset>& device : devices_) {
            if (device && device->finish().at.time_ns != 0) reports->append(device->finish());
        }
        outlet_.account().created += reports->size();
        outlet_.emit(std::move(reports));
    }

private:
    struct Held {
        core::BatchRef batch;
        core::Watermark watermark;  ///< that came before it
    };

    void add_devices() {
        for (const DeviceInfo& info : capture_->devices) {
            devices_.resize(std::max<std::size_t>(devices_.size(), info.id + 1));
            devices_[info.id].emplace(info.id, capture_->devices.size() == 1);
        }
    }

    void release(std::size_t most_held) {
        for (; !held_.empty(); ++released_) {
            for (std::optional<DeviceOffset>& device : devices_) {
                if (device && held_.size() > most_held) device->settle(released_);
                if (device && !device->has_settled(released_)) return;
            }
            Held first = held_.pop_front();
            outlet_.advance(std::min(first.watermark, core::end_of_time - 1));
            outlet_.emit(std::move(first.batch));
        }
    }

    void convert(std::span<TickSpan> spans) {
        const TickClock host = capture_->host_clock;
        for (TickSpan& ticks : spans) {
            npupipe_span& span = ticks.span;
            span.start_ns = host.unix_ns(ticks.start());
            span.end_ns = host.unix_ns(ticks.end());
            const Waits waits = waits_of(span.name);
            if (waits == Waits::for_nothing) continue;
            for (std::optional<DeviceOffset>& device : devices_) {
                if (device) device->add({span.start_ns, span.end_ns, span.thread, waits == Waits::for_device});
            }
        }
    }

    Waits waits_of(core::Name name) {
        if (name->id >= by_name_id_.size()) by_name_id_.resize(name->id + 1);
        Waits& waits = by_name_id_[name->id];
        if (waits == Waits::unknown) waits = what_it_waits_for(core::view(name));
        return waits;
    }

    [[gnu::flatten]] void convert(std::span<TickTask> tasks) {
        const TickClock& host = capture_->host_clock;
        for (TickTask& ticks : tasks) {
            npupipe_task& task = ticks.task;
            const bool is_xpu = (task.flags & NPUPIPE_TASK_XPU) != 0;
            const TickClock& clock = is_xpu ? host : capture_->device(task.device)->clock;
            task.start_ns = clock.unix_ns(ticks.start());
            task.end_ns = clock.unix_ns(ticks.end());
            if (ticks.launch() != Ticks{0}) task.launch_ns = host.unix_ns(ticks.launch());
            if (!is_xpu) devices_[task.device]->add(task, released_ + held_.size());
        }
    }

    core::Outlet& outlet_;
    std::shared_ptr<const CaptureInfo> capture_;
    std::vector<std::optional<DeviceOffset>> devices_;  ///< by id
    std::vector<Waits> by_name_id_;
    FittedClocks fitted_{outlet_};
    Fifo<Held> held_;
    std::uint64_t released_ = 0;  ///< how many batches
    core::Watermark received_ = core::start_of_time;
};

}  // namespace

core::ComponentType clock_type() {
    return {
        .name = "clock",
        .help =
            "Converts ticks to nanoseconds since the Unix epoch. It estimates a capture's offsets, and fits a live "
            "source's clocks.",
        .accepts = core::tick_records | core::timed_records | core::tables,
        .consumes = core::tick_records,
        .produces = core::timed_records,
        .make = core::make_actor<Clock>,
    };
}

}  // namespace npupipe::actors
