#include "decode/capture_record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "decode/profile_facts.hpp"

namespace npupipe::actors {

void set_events(const wire::Chip& chip, const PmuSetup& setup, CaptureRecord& record) {
    record.profile.pipe_counters = pipe_counters_of(chip, setup);
    std::copy(setup.cube.events.begin(), setup.cube.events.end(), record.capture.cube_events);
    std::copy(setup.vector.events.begin(), setup.vector.events.end(), record.capture.vector_events);
}

void emit_capture(const std::shared_ptr<const CaptureInfo>& info, core::Outlet& outlet) {
    std::vector<ProfiledDevice> devices;
    devices.reserve(info->devices.size());
    for (const DeviceInfo& device : info->devices) {
        devices.push_back({device.id, device.start_ns, {device.rated_mhz, device.cube_cores, device.vector_cores}});
    }
    const auto unless_empty = [&](const std::string& text) {
        return text.empty() ? nullptr : outlet.names().intern(text);
    };
    const npupipe_capture capture{
        .chip = outlet.names().intern(info->chip->name),
        .start_ns = info->start_ns,
        .process = info->process,
        .rank = info->rank.value_or(NPUPIPE_NONE),
        .level = info->has_details ? 1U : 0U,
        .flags = (info->torch_folder.empty() ? 0U : std::uint32_t{NPUPIPE_CAPTURE_TORCH}) |
                 (info->chip->exporter.omits_context_columns ? std::uint32_t{NPUPIPE_CAPTURE_NO_CONTEXTS} : 0U),
        .end_ns = info->end_ns,
        .host_name = unless_empty(info->host_name),
        .host_uid = unless_empty(info->host_uid),
        .frequencies = info->frequencies.data(),
        .frequency_count = static_cast<std::uint32_t>(info->frequencies.size()),
    };
    const auto kept = std::make_shared<const std::shared_ptr<const CaptureInfo>>(info);
    CaptureRecord record{capture,
                         {.origin = unless_empty(info->folder), .devices = devices, .rules = table_rules_of(*info)},
                         kept.get()};
    record.profile.settings = info->settings(outlet.names());
    if (info->pmu) set_events(*info->chip, *info->pmu, record);
    emit_profile(record, outlet, kept);
}

void adopt_capture(core::Batch& batch, std::shared_ptr<const CaptureInfo>& known) {
    const CaptureRecord& record = batch.records<CaptureRecord>().front();
    if (record.info == nullptr)
        throw std::runtime_error("works on a raw capture, but this profile was already exported");
    const std::shared_ptr<const CaptureInfo>& given = *record.info;
    if (!known) known = given;
    if (given->start_ns != known->start_ns || given->process != known->process || given->devices != known->devices) {
        throw std::runtime_error(
            fmt::format("works on one capture, but its inputs bring two: '{}' and '{}'", known->folder, given->folder));
    }
}

}  // namespace npupipe::actors
