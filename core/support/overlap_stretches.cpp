#include "support/overlap_stretches.hpp"

#include <algorithm>

namespace npupipe {

void OverlapStretches::add(Task task) {
    const npupipe_task& raw = task.raw();
    const Activity activity = activity_of(raw, to_string_view(host_type_of(task)));
    if (activity == Activity::outside) return;

    Device& device = devices_[raw.device];
    device.id = raw.device;
    device.window = {std::min(device.window.start_ns, raw.start_ns), std::max(device.window.end_ns, raw.end_ns)};
    if (activity == Activity::idle) return;
    IntervalUnion& work = activity == Activity::communicating ? device.communicating : device.computing;
    work.add(std::max(raw.start_ns, device.swept_ns), raw.end_ns);
    if (device.open_stretches() > max_open) write_oldest(device);
}

/// Stretches leave in order of start, so whatever lies before this one is settled.
void OverlapStretches::write_oldest(Device& device) {
    const auto first_ns = [](const IntervalUnion& work) {
        return work.pieces().empty() ? INT64_MAX : work.pieces().front().start_ns;
    };
    const bool is_computing =
        !device.computing.pieces().empty() && first_ns(device.computing) <= first_ns(device.communicating);
    const Stretch stretch = (is_computing ? device.computing : device.communicating).take_first();

    const Overlap::Cut cut = device.sweep.add(is_computing ? Activity::computing : Activity::communicating,
                                              stretch.start_ns, stretch.end_ns);
    write(device, Type::exposed, cut.exposed.start_ns, cut.exposed.end_ns);
    write(device, Type::free, cut.free.start_ns, cut.free.end_ns);
    write(device, is_computing ? Type::computing : Type::communicating, stretch.start_ns, stretch.end_ns);
    device.first_work_ns = std::min(device.first_work_ns, stretch.start_ns);
    device.swept_ns = stretch.start_ns;
}

void OverlapStretches::write(const Device& device, Type type, std::int64_t start_ns, std::int64_t end_ns) {
    if (start_ns < end_ns) take_(device.id, type, start_ns, end_ns);
}

void OverlapStretches::finish() {
    for (auto& [id, device] : devices_) {
        while (device.open_stretches() > 0) write_oldest(device);
        const Stretch window = device.window;
        device.sweep.add(Activity::idle, window.end_ns, window.end_ns);
        const Overlap::Cut last = device.sweep.finish();
        write(device, Type::exposed, last.exposed.start_ns, last.exposed.end_ns);
        write(device, Type::free, window.start_ns, std::min(device.first_work_ns, window.end_ns));
        write(device, Type::free, last.free.start_ns, last.free.end_ns);
    }
}

}  // namespace npupipe
