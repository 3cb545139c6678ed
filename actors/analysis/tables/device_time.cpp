#include "tables/device_time.hpp"

namespace npupipe::actors {

void DeviceTime::on_tasks(std::span<const npupipe_task> tasks) {
    for (const npupipe_task& task : tasks) {
        if ((task.flags & NPUPIPE_TASK_XPU) != 0) continue;
        Device& device = devices_[task.device];
        if ((task.flags & NPUPIPE_TASK_PRIMARY) != 0) ++device.tasks;
        const Activity activity = activities_.of(task);
        if (activity == Activity::outside) continue;
        device.start_ns = std::min(device.start_ns, task.start_ns);
        device.end_ns = std::max(device.end_ns, task.end_ns);
        if (activity == Activity::idle) continue;
        (activity == Activity::computing ? device.computing : device.communicating).add(task.start_ns, task.end_ns);
        device.busy.add(task.start_ns, task.end_ns);
    }
}

core::TableBuilder DeviceTime::table(core::Names& names) const {
    namespace cell = core::cell;
    core::TableBuilder table{names,
                             "device_time",
                             {"Device_id", "Tasks", "Window(us)", "Busy(us)", "Idle(us)", "Computing(us)",
                              "Communication(us)", "Overlapped(us)"}};
    for (const auto& [id, device] : devices_) {
        const std::int64_t window_ns = device.end_ns < device.start_ns ? 0 : device.end_ns - device.start_ns;
        const std::int64_t busy_ns = device.busy.length();
        const std::int64_t computing_ns = device.computing.length();
        const std::int64_t communicating_ns = device.communicating.length();
        table.add_row({cell::integer(id), cell::integer(device.tasks), cell::duration(window_ns),
                       cell::duration(busy_ns), cell::duration(window_ns - busy_ns), cell::duration(computing_ns),
                       cell::duration(communicating_ns), cell::duration(computing_ns + communicating_ns - busy_ns)});
    }
    return table;
}

}  // namespace npupipe::actors
