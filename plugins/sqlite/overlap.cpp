#include "sqlite/overlap.hpp"

#include <algorithm>

#include "sqlite/subtasks.hpp"

namespace npupipe::sqlite {

void OverlapRows::Work::add(Stretch stretch) {
    if (open.empty() || open.back().end_ns < stretch.start_ns) return open.push_back(stretch);
    const auto first =
        std::partition_point(open.begin(), open.end(), [&](Stretch other) { return other.end_ns < stretch.start_ns; });
    auto last = first;
    for (; last != open.end() && last->start_ns <= stretch.end_ns; ++last) {
        stretch = {std::min(stretch.start_ns, last->start_ns), std::max(stretch.end_ns, last->end_ns)};
    }
    open.insert(open.erase(first, last), stretch);
}

void OverlapRows::add(Task task) {
    const npupipe_task& raw = task.raw();
    const Activity activity = activity_of(raw, to_string_view(host_type_of(task)));
    if (activity == Activity::outside) return;

    Device& device = devices_[raw.device];
    device.id = raw.device;
    device.window = {std::min(device.window.start_ns, raw.start_ns), std::max(device.window.end_ns, raw.end_ns)};
    if (activity == Activity::idle) return;
    Work& work = activity == Activity::communicating ? device.communicating : device.computing;
    const std::int64_t start_ns = std::max({raw.start_ns, device.swept_ns, work.written_until_ns});
    if (start_ns <= raw.end_ns) work.add({start_ns, raw.end_ns});
    if (device.computing.open.size() + device.communicating.open.size() > max_open) write_oldest(device);
}

/// Stretches leave in order of start, so whatever lies before this one is settled.
void OverlapRows::write_oldest(Device& device) {
    Work& computing = device.computing;
    Work& communicating = device.communicating;
    const bool is_computing =
        communicating.open.empty() ||
        (!computing.open.empty() && computing.open.front().start_ns <= communicating.open.front().start_ns);
    Work& work = is_computing ? computing : communicating;
    const Stretch stretch = work.open.front();
    work.open.pop_front();

    const Overlap::Cut cut = device.sweep.add(is_computing ? Activity::computing : Activity::communicating,
                                              stretch.start_ns, stretch.end_ns);
    write(device, Type::exposed, cut.exposed.start_ns, cut.exposed.end_ns);
    write(device, Type::free, cut.free.start_ns, cut.free.end_ns);
    write(device, is_computing ? Type::computing : Type::communicating, stretch.start_ns, stretch.end_ns);
    work.written_until_ns = stretch.end_ns;
    device.first_work_ns = std::min(device.first_work_ns, stretch.start_ns);
    device.swept_ns = stretch.start_ns;
}

void OverlapRows::write(const Device& device, Type type, std::int64_t start_ns, std::int64_t end_ns) {
    if (start_ns < end_ns) rows_.add({device.id, start_ns, end_ns, static_cast<int>(type)});
}

void OverlapRows::finish() {
    for (auto& [id, device] : devices_) {
        while (!device.computing.open.empty() || !device.communicating.open.empty()) write_oldest(device);
        const Stretch window = device.window;
        device.sweep.add(Activity::idle, window.end_ns, window.end_ns);
        const Overlap::Cut last = device.sweep.finish();
        write(device, Type::exposed, last.exposed.start_ns, last.exposed.end_ns);
        write(device, Type::free, window.start_ns, std::min(device.first_work_ns, window.end_ns));
        write(device, Type::free, last.free.start_ns, last.free.end_ns);
    }
    flush();
}

}  // namespace npupipe::sqlite
