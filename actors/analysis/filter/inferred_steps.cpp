#include "filter/inferred_steps.hpp"

namespace npupipe::actors {

InferredSteps::Device::Device(std::uint32_t id, InferredSteps& owner)
    : structure{false, [this, id, &owner](ModelKernels kernels, StepSource) { owner.note(id, *this, kernels); }} {}

void InferredSteps::add(std::span<const npupipe_task> tasks) {
    const std::span<const TaskFacts> facts = order_.describe(tasks, {}, arena_);
    for (const TaskFacts& task : facts) {
        if (task.is_kernel()) devices_.try_emplace(task.device, task.device, *this);
    }
    order_.add(facts);
    take(TaskOrder::Due::overflow);
}

void InferredSteps::take(TaskOrder::Due due) {
    while (true) {
        arena_.reset();
        const std::span<OrderedTask> tasks = order_.take(due, arena_);
        if (tasks.empty()) return;
        for (OrderedTask& task : tasks) {
            task.stretch.idle_ns = task.cut.free.ns();
            if (task.is_kernel() || task.role == Role::graph_start)
                devices_.try_emplace(task.device, task.device, *this).first->second.structure.add(task);
        }
    }
}

/// The gap before a step's first kernel counts with the step.
void InferredSteps::note(std::uint32_t id, Device& device, ModelKernels kernels) {
    for (const ModelKernel& kernel : kernels) {
        if (kernel.step != device.step) {
            if (device.step != no_step) listener_(id, device.step, device.step_start_ns, device.busy_until_ns);
            device.step = kernel.step;
            const bool follows_gap = device.busy_until_ns != INT64_MIN && device.busy_until_ns < kernel.start_ns;
            device.step_start_ns = follows_gap ? device.busy_until_ns + 1 : kernel.start_ns;
        }
        device.busy_until_ns = std::max(device.busy_until_ns, kernel.start_ns + kernel.duration_ns);
        device.known_until_ns = std::max(device.known_until_ns, kernel.start_ns - 1);
    }
    if (device.step != no_step) listener_(id, device.step, device.step_start_ns, device.busy_until_ns);
}

std::int64_t InferredSteps::known_until_ns() const {
    std::int64_t until_ns = devices_.empty() ? INT64_MIN : INT64_MAX;
    for (const auto& [id, device] : devices_) until_ns = std::min(until_ns, device.known_until_ns);
    return std::max(until_ns, settled_until_ns_);
}

void InferredSteps::settle(std::int64_t until_ns) {
    if (until_ns <= known_until_ns()) return;
    take(TaskOrder::Due::all);
    for (auto& [id, device] : devices_) {
        if (device.known_until_ns < until_ns && until_ns != INT64_MAX) device.structure.hurry();
        if (device.known_until_ns < until_ns) device.structure.finish();
    }
    if (until_ns != INT64_MAX) settled_until_ns_ = until_ns;
}

}  // namespace npupipe::actors
