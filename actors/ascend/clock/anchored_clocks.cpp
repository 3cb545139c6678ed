#include "clock/anchored_clocks.hpp"

#include "decode/capture_record.hpp"

namespace npupipe::actors {

void AnchoredClocks::open(core::Batch& batch) {
    adopt_capture(batch, capture_);
    if (!devices_.empty()) return;
    for (const DeviceInfo& info : capture_->devices) {
        devices_.resize(std::max<std::size_t>(devices_.size(), info.id + 1));
        devices_[info.id].emplace(info.id, capture_->devices.size() == 1);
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

void AnchoredClocks::convert(std::span<TickSpan> spans) {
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

[[gnu::flatten]] void AnchoredClocks::add_tasks(core::BatchRef batch) {
    const TickClock& host = capture_->host_clock;
    for (TickTask& ticks : batch->records<TickTask>()) {
        npupipe_task& task = ticks.task;
        const bool is_xpu = (task.flags & NPUPIPE_TASK_XPU) != 0;
        const TickClock& clock = is_xpu ? host : capture_->device(task.device)->clock;
        task.start_ns = clock.unix_ns(ticks.start());
        task.end_ns = clock.unix_ns(ticks.end());
        if (ticks.launch() != Ticks{0}) task.launch_ns = host.unix_ns(ticks.launch());
        if (!is_xpu) devices_[task.device]->add(task, released_batches_ + held_.size());
    }
    batch->relabel<npupipe_task>();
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
