// An exported table does not give a device's cores, but the vendor worked out its column cube_utilization from them.
#pragma once

#include <npupipe/plugin.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "host/per_device.hpp"
#include "record/names.hpp"

namespace npupipe::actors {

/// cube_utilization is cycles / (cores × MHz × duration).
class CountedCores {
public:
    explicit CountedCores(const npupipe_capture& capture) {
        if ((capture.flags & NPUPIPE_CAPTURE_IMPORTED) == 0) return;
        for (std::size_t i = 0; i < capture.metric_count; ++i) {
            const std::string_view header = core::view(capture.metrics[i].name);
            if (header == "aic_total_cycles" || header == "total_cycles") cycles_ = i;
            if (header == "cube_utilization(%)") utilization_ = i;
        }
    }

    void add(const npupipe_task& task) {
        constexpr std::size_t enough = 15;
        constexpr double least_percent = 10;  // a smaller figure is rounded too much
        if (!cycles_ || !utilization_ || task.metrics == nullptr) return;
        const double percent = task.metrics[*utilization_];
        const double us = static_cast<double>(task.end_ns - task.start_ns) / 1000;
        std::vector<double>& samples = samples_.of(task.device);
        if (samples.size() < enough && percent >= least_percent && us > 0 && task.metrics[*cycles_] > 0)
            samples.push_back(task.metrics[*cycles_] / (percent / 100) / us);
    }

    /// The number of cube cores times their frequency, or 0.
    double core_mhz(std::uint32_t device) {
        std::vector<double>& samples = samples_.of(device);
        std::sort(samples.begin(), samples.end());
        return samples.empty() ? 0 : samples[samples.size() / 2];
    }

private:
    // The places among a task's metrics.
    std::optional<std::size_t> cycles_;
    std::optional<std::size_t> utilization_;
    PerDevice<std::vector<double>> samples_;
};

}  // namespace npupipe::actors
