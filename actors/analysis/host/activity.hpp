// What a task counts as when a device's time is split up, by the rules of the vendor's overlap analysis.
#pragma once

#include <npupipe/plugin.h>

#include <algorithm>
#include <vector>

#include "record/names.hpp"

namespace npupipe::actors {

enum class Activity : std::uint8_t {
    computing,
    communicating,
    idle,     ///< a copy or a wait: it is free time, but widens the window
    outside,  ///< it does not even do that
};

class Activities {
public:
    explicit Activities(core::Names& names) {
        for (const char* type : {"KERNEL_AICORE", "KERNEL_AIVEC", "KERNEL_MIX_AIC", "KERNEL_MIX_AIV", "FFTS_PLUS",
                                 "PROFILING_ENABLE", "PROFILING_DISABLE"}) {
            outside_window_.push_back(names.intern(type));
        }
    }

    Activity of(const npupipe_task& task) const {
        if ((task.flags & NPUPIPE_TASK_XPU) != 0) return Activity::outside;
        if ((task.flags & NPUPIPE_TASK_COLLECTIVE) != 0) return Activity::communicating;
        if ((task.flags & NPUPIPE_TASK_OPERATOR) != 0 && task.communication == nullptr) {
            const std::string_view name = core::view(task.op_name);
            if (!name.ends_with("AivKernel") && !name.ends_with("AicpuKernel")) return Activity::computing;
        }
        const auto found = std::find(outside_window_.begin(), outside_window_.end(), task.host_type);
        return found == outside_window_.end() ? Activity::idle : Activity::outside;
    }

private:
    std::vector<core::Name> outside_window_;  ///< host types
};

}  // namespace npupipe::actors
