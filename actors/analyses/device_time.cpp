#include "analyses/device_time.hpp"

namespace npupipe::actors {

DeviceTime::DeviceTime(core::Names& names) {
    for (const char* type : {"KERNEL_AICORE", "KERNEL_AIVEC", "KERNEL_MIX_AIC", "KERNEL_MIX_AIV", "FFTS_PLUS",
                             "PROFILING_ENABLE", "PROFILING_DISABLE"}) {
        outside_window_.push_back(names.intern(type));
    }
}

void DeviceTime::on_tasks(std::span<const npupipe_task> tasks) {
    for (const npupipe_task& task : tasks) {
        if ((task.flags & NPUPIPE_TASK_XPU) != 0) continue;
        Device& device = devices_[task.device];
        if ((task.flags & NPUPIPE_TASK_PRIMARY) != 0) ++device.tasks;
        if ((task.flags & NPUPIPE_TASK_OPERATOR) != 0) {
            device.busy.add(task.start_ns, task.end_ns);
        } else if (std::find(outside_window_.begin(), outside_window_.end(), task.host_type) != outside_window_.end()) {
            continue;
        }
        device.start_ns = std::min(device.start_ns, task.start_ns);
        device.end_ns = std::max(device.end_ns, task.end_ns);
    }
}

core::TableBuilder DeviceTime::table(core::Names& names) const {
    namespace cell = core::cell;
    core::TableBuilder table{names, "device_time", {"Device_id", "Tasks", "Window(us)", "Busy(us)", "Idle(us)"}};
    for (const auto& [id, device] : devices_) {
        const std::int64_t window_ns = device.end_ns < device.start_ns ? 0 : device.end_ns - device.start_ns;
        table.add_row({cell::integer(id), cell::integer(device.tasks), cell::duration(window_ns),
                       cell::duration(device.busy.length()), cell::duration(window_ns - device.busy.length())});
    }
    return table;
}

}  // namespace npupipe::actors
