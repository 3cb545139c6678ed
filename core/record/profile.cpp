#include "record/profile.hpp"

#include <algorithm>

namespace npupipe::actors {

void emit_profile(CaptureRecord record, core::Outlet& outlet, std::shared_ptr<const void> owner) {
    core::BatchRef batch = outlet.pool().make<CaptureRecord>();
    core::Arena& arena = batch->arena();
    const std::span<const ProfiledDevice> devices = record.profile.devices;
    const std::span<std::uint32_t> ids = arena.allocate<std::uint32_t>(devices.size());
    std::transform(devices.begin(), devices.end(), ids.begin(), [](const ProfiledDevice& device) { return device.id; });
    record.profile.devices = {arena.copy(devices), devices.size()};
    record.capture.devices = ids.data();
    record.capture.device_count = static_cast<std::uint32_t>(ids.size());
    record.capture.metrics = arena.copy<npupipe_metric>({record.capture.metrics, record.capture.metric_count});
    batch->keep(std::move(owner));
    batch->append(record);
    outlet.emit(std::move(batch));
}

}  // namespace npupipe::actors
