#include "decode/capture_record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace npupipe::actors {

void set_events(const PmuSetup& setup, npupipe_capture& capture) {
    std::copy(setup.cube.events.begin(), setup.cube.events.end(), capture.cube_events);
    std::copy(setup.vector.events.begin(), setup.vector.events.end(), capture.vector_events);
}

void emit_capture(const std::shared_ptr<const CaptureInfo>& info, core::Outlet& outlet) {
    core::BatchRef batch = outlet.pool().make<CaptureRecord>();
    const std::span<std::uint32_t> devices = batch->arena().allocate<std::uint32_t>(info->devices.size());
    std::transform(info->devices.begin(), info->devices.end(), devices.begin(), [](const auto& d) { return d.id; });
    const auto unless_empty = [&](const std::string& text) {
        return text.empty() ? nullptr : batch->arena().text(text);
    };
    npupipe_capture capture{
        .chip = outlet.names().intern(info->chip->name),
        .start_ns = info->start_ns,
        .process = info->process,
        .rank = info->rank.value_or(NPUPIPE_NONE),
        .level = info->has_details ? 1U : 0U,
        .device_count = static_cast<std::uint32_t>(devices.size()),
        .devices = devices.data(),
        .flags = info->torch_folder.empty() ? 0U : std::uint32_t{NPUPIPE_CAPTURE_TORCH},
        .end_ns = info->end_ns,
        .host_name = unless_empty(info->host_name),
        .host_uid = unless_empty(info->host_uid),
        .frequencies = info->frequencies.data(),
        .frequency_count = static_cast<std::uint32_t>(info->frequencies.size()),
    };
    if (info->pmu) set_events(*info->pmu, capture);
    const auto kept = std::make_shared<const std::shared_ptr<const CaptureInfo>>(info);
    batch->keep(kept);
    batch->append(CaptureRecord{capture, kept.get()});
    outlet.emit(std::move(batch));
}

void adopt_capture(core::Batch& batch, std::shared_ptr<const CaptureInfo>& known) {
    const std::shared_ptr<const CaptureInfo>& given = *batch.records<CaptureRecord>().front().info;
    if (!known) known = given;
    if (given->start_ns != known->start_ns || given->process != known->process || given->devices != known->devices) {
        throw std::runtime_error(
            fmt::format("works on one capture, but its inputs bring two: '{}' and '{}'", known->folder, given->folder));
    }
}

}  // namespace npupipe::actors
