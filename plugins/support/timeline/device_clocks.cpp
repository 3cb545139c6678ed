#include "timeline/device_clocks.hpp"

#include <algorithm>

namespace npupipe::timeline {

void DeviceClocks::observe(Task task) {
    auto& [readings, least_gap_ns] = devices_[task.device()];
    const Reading reading{std::max<std::int64_t>(task.raw().start_ns, 0), task.raw().clock_offset_ns};
    if (!readings.empty()) {
        const Reading& last = readings.back();
        if (reading.offset_ns == last.offset_ns || reading.time_ns - last.time_ns < least_gap_ns) return;
    }
    readings.push_back(reading);
    if (readings.size() < max_readings) return;

    for (std::size_t i = 1; i < max_readings / 2; ++i) readings[i] = readings[2 * i];
    readings.resize(max_readings / 2);
    least_gap_ns = (reading.time_ns - readings.front().time_ns) / static_cast<std::int64_t>(readings.size());
}

std::int64_t DeviceClocks::offset_at(std::uint32_t device, std::int64_t time_ns) const {
    const auto history = devices_.find(device);
    if (history == devices_.end()) return 0;
    const std::vector<Reading>& readings = history->second.readings;
    const auto is_past = [&](const Reading& reading) { return reading.time_ns <= time_ns; };
    return std::prev(std::partition_point(readings.begin() + 1, readings.end(), is_past))->offset_ns;
}

}  // namespace npupipe::timeline
