#include "clock/anchored_clocks.hpp"

#include "decode/capture_record.hpp"

namespace npupipe::actors {

void AnchoredClocks::open(core::Batch& batch) {
    const CaptureRecord& record = batch.records<CaptureRecord>().front();
    constexpr std::uint32_t no_evidence =
        NPUPIPE_CAPTURE_GPU | NPUPIPE_CAPTURE_NO_LAUNCHES | NPUPIPE_CAPTURE_NO_TIMELINE;
    if (record.info != nullptr) {
        adopt_capture(batch, capture_);
    } else {
        wants_timed_records_ = (record.capture.flags & no_evidence) == 0;
    }
    if (!devices_.empty()) return;
    for (const ProfiledDevice& device : record.profile.devices) {
        devices_.resize(std::max<std::size_t>(devices_.size(), device.id + 1));
        devices_[device.id].emplace(device.id, record.profile.devices.size() == 1);
    }
}

/// Knows ACL's calls, with or without a timeout, and the runtime's.
AnchoredClocks::Waits AnchoredClocks::waits_of(core::Name call) {
    if (call->id >= waits_by_name_id_.size()) waits_by_name_id_.resize(call->id + 1);
    Waits& waits = waits_by_name_id_[call->id];
    if (waits != Waits::unknown) return waits;
    const auto is = [&](std::string_view prefix) { return core::view(call).starts_with(prefix); };
    if (is("aclrtSynchronizeStream") || is("StreamSynchronize")) return waits = Waits::for_stream;
    if (is("aclrtSynchronizeDevice") || is("DeviceSynchronize")) return waits = Waits::for_device;
    return waits = Waits::for_nothing;
}

void AnchoredClocks::convert(std::span<TickSpan> spans) const {
    const TickClock host = capture_->host_clock;
    for (TickSpan& ticks : spans) {
        ticks.span.start_ns = host.unix_ns(ticks.start());
        ticks.span.end_ns = host.unix_ns(ticks.end());
    }
}

void AnchoredClocks::add_spans(std::span<const npupipe_span> spans) {
    for (const npupipe_span& span : spans) {
        const Waits waits = waits_of(span.name);
        if (waits == Waits::for_nothing) continue;
        for (std::optional<DeviceOffset>& device : devices_) {
            if (device) device->add({span.start_ns, span.end_ns, span.thread, waits == Waits::for_device});
        }
    }
}

void AnchoredClocks::convert(std::span<TickTask> tasks) const {
    const TickClock& host = capture_->host_clock;
    for (TickTask& ticks : tasks) {
        npupipe_task& task = ticks.task;
        const bool is_xpu = (task.flags & NPUPIPE_TASK_XPU) != 0;
        const TickClock& clock = is_xpu ? host : capture_->device(task.device)->clock;
        task.start_ns = clock.unix_ns(ticks.start());
        task.end_ns = clock.unix_ns(ticks.end());
        if (ticks.launch() != Ticks{0}) task.launch_ns = host.unix_ns(ticks.launch());
    }
}

[[gnu::flatten]] void AnchoredClocks::add_tasks(core::BatchRef batch) {
    for (npupipe_task& task : batch->records<npupipe_task>()) {
        if ((task.flags & NPUPIPE_TASK_XPU) != 0 || task.device >= devices_.size()) continue;
        if (std::optional<DeviceOffset>& device = devices_[task.device])
            device->add(task, released_batches_ + held_.size());
    }
    held_.push_back({std::move(batch), received_});
    release(max_held_batches);
}

core::Watermark AnchoredClocks::advance(core::Watermark time) {
    received_ = time;
    for (std::optional<DeviceOffset>& device : devices_) {
        if (device) device->advance(time);
    }
    release(max_held_batches);
    // The end of time must follow the last record.
    return std::min(held_.empty() ? time : held_.front().watermark, core::end_of_time - 1);
}

[[gnu::noinline]] void AnchoredClocks::release(std::size_t most_held) {
    for (; !held_.empty(); ++released_batches_) {
        for (std::optional<DeviceOffset>& device : devices_) {
            if (device && held_.size() > most_held) device->settle(released_batches_);
            if (device && !device->has_settled(released_batches_)) return;
        }
        Held first = held_.pop_front();
        outlet_.advance(std::min(first.watermark, core::end_of_time - 1));
        outlet_.emit(std::move(first.batch));
    }
}

void AnchoredClocks::finish() {
    flush();
    core::BatchRef reports = outlet_.pool().make<ClockOffset>();
    for (std::optional<DeviceOffset>& device : devices_) {
        if (device && device->finish().at.time_ns != 0) reports->append(device->finish());
    }
    outlet_.account().created += reports->size();
    outlet_.emit(std::move(reports));
}

}  // namespace npupipe::actors
