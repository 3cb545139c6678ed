#include "sqlite/overlap.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "sqlite/subtasks.hpp"

namespace npupipe::sqlite {
namespace {

bool computes(Task task) {
    const bool serves_communication = task.op_name().ends_with("AivKernel") || task.op_name().ends_with("AicpuKernel");
    return task.has(NPUPIPE_TASK_OPERATOR) && task.raw().communication == nullptr && !serves_communication;
}

/// Copies and waits are free time, but widen the window. These do not.
bool is_outside_window(Task task) {
    constexpr std::array<std::string_view, 7> types{"KERNEL_AICORE",    "KERNEL_AIVEC", "KERNEL_MIX_AIC",
                                                    "KERNEL_MIX_AIV",   "FFTS_PLUS",    "PROFILING_ENABLE",
                                                    "PROFILING_DISABLE"};
    return std::find(types.begin(), types.end(), to_string_view(host_type_of(task))) != types.end();
}

}  // namespace

void Overlap::Work::add(Stretch stretch) {
    if (open.empty() || open.back().end_ns < stretch.start_ns) return open.push_back(stretch);
    const auto first =
        std::partition_point(open.begin(), open.end(), [&](Stretch other) { return other.end_ns < stretch.start_ns; });
    auto last = first;
    for (; last != open.end() && last->start_ns <= stretch.end_ns; ++last) {
        stretch = {std::min(stretch.start_ns, last->start_ns), std::max(stretch.end_ns, last->end_ns)};
    }
    open.insert(open.erase(first, last), stretch);
}

void Overlap::add(Task task) {
    const npupipe_task& raw = task.raw();
    const bool communicates = task.has(NPUPIPE_TASK_COLLECTIVE);
    const bool works = communicates || computes(task);
    if (!works && is_outside_window(task)) return;

    Device& device = devices_[raw.device];
    device.id = raw.device;
    device.window = {std::min(device.window.start_ns, raw.start_ns), std::max(device.window.end_ns, raw.end_ns)};
    if (!works) return;
    Work& work = communicates ? device.communicating : device.computing;
    const std::int64_t start_ns = std::max({raw.start_ns, device.swept_ns, work.written_until_ns});
    if (start_ns <= raw.end_ns) work.add({start_ns, raw.end_ns});
    if (device.computing.open.size() + device.communicating.open.size() > max_open) write_oldest(device);
}

/// Stretches leave in order of start, so whatever lies before this one is settled.
void Overlap::write_oldest(Device& device) {
    Work& computing = device.computing;
    Work& communicating = device.communicating;
    const bool is_computing =
        communicating.open.empty() ||
        (!computing.open.empty() && computing.open.front().start_ns <= communicating.open.front().start_ns);
    Work& work = is_computing ? computing : communicating;
    const Stretch stretch = work.open.front();
    work.open.pop_front();

    write(device, Type::exposed, device.exposed_from_ns, std::min(stretch.start_ns, communicating.written_until_ns));
    if (device.first_work_ns == INT64_MAX) {
        device.first_work_ns = stretch.start_ns;
    } else {
        write(device, Type::free, std::max(computing.written_until_ns, communicating.written_until_ns),
              stretch.start_ns);
    }
    write(device, is_computing ? Type::computing : Type::communicating, stretch.start_ns, stretch.end_ns);
    work.written_until_ns = stretch.end_ns;
    device.swept_ns = stretch.start_ns;
    device.exposed_from_ns = std::max(stretch.start_ns, computing.written_until_ns);
}

void Overlap::write(const Device& device, Type type, std::int64_t start_ns, std::int64_t end_ns) {
    if (start_ns < end_ns) rows_.add({device.id, start_ns, end_ns, static_cast<int>(type)});
}

void Overlap::finish() {
    for (auto& [id, device] : devices_) {
        while (!device.computing.open.empty() || !device.communicating.open.empty()) write_oldest(device);
        const Stretch window = device.window;
        write(device, Type::exposed, device.exposed_from_ns, device.communicating.written_until_ns);
        write(device, Type::free, window.start_ns, std::min(device.first_work_ns, window.end_ns));
        if (device.first_work_ns == INT64_MAX) continue;
        write(device, Type::free, std::max(device.computing.written_until_ns, device.communicating.written_until_ns),
              window.end_ns);
    }
    flush();
}

}  // namespace npupipe::sqlite
