#include "filter/step_finder.hpp"

#include <npupipe/records.hpp>

namespace npupipe::actors {

StepFinder::StepFinder(std::uint32_t flags) : has_framework_steps_{(flags & NPUPIPE_CAPTURE_STEPS) != 0} {
    if ((flags & (NPUPIPE_CAPTURE_STEPS | NPUPIPE_CAPTURE_NO_TIMELINE | NPUPIPE_CAPTURE_NO_TASKS)) == 0)
        inference_ = std::make_unique<Inference>();
}

void StepFinder::learn(std::span<const npupipe_task> tasks) {
    for (const npupipe_task& task : tasks) learn(task);
    if (inference_ && !tasks.empty()) inference_->steps.add(tasks);
}

std::int64_t StepFinder::known_until_ns() const {
    if (inference_) return inference_->steps.known_until_ns();
    return has_framework_steps_ ? known_until_ns_ : INT64_MAX;
}

void StepFinder::settle(std::int64_t until_ns) {
    if (inference_) inference_->steps.settle(until_ns);
}

void StepFinder::learn(const npupipe_task& task) {
    if (!has_framework_steps_ || !Task{task}.step()) return;
    const npupipe_framework& framework = *task.framework;
    Device& device = devices_[task.device];
    const std::int64_t start_ns = device.starts.try_emplace(framework.step, task.start_ns).first->second;
    Extent& extent = device.extents.try_emplace(start_ns, Extent{framework.step, task.end_ns}).first->second;
    extent.end_ns = std::max(extent.end_ns, task.end_ns);
    if (framework.step_start_ns != 0)
        on_host_.try_emplace(framework.step_start_ns, Extent{framework.step, framework.step_end_ns - 1});
    known_until_ns_ = std::max(known_until_ns_, framework.step_start_ns != 0 ? framework.step_end_ns : task.start_ns);

    if (on_host_.size() > max_steps) on_host_.erase(on_host_.begin());
    if (device.starts.size() > max_steps) device.extents.erase(device.starts.extract(device.starts.begin()).mapped());
}

void StepFinder::learn(const DeviceMark& mark) {
    if (has_framework_steps_) return;
    MarkedSteps& marks = devices_[mark.at.device].marks;
    marks.add(mark);
    if (marks.at(mark.at.time_ns)) inference_.reset();
}

StepFinder::Step StepFinder::find(const Extents& extents, std::int64_t time_ns) {
    const auto later = extents.upper_bound(time_ns);
    if (later == extents.begin() || std::prev(later)->second.end_ns < time_ns) return std::nullopt;
    return std::prev(later)->second.step;
}

StepFinder::Step StepFinder::of(const npupipe_task& task) const {
    return has_framework_steps_ ? Step{Task{task}.step()} : at(task.start_ns, task.device);
}

StepFinder::Step StepFinder::of(const DeviceMark& mark) const {
    if (inference_) return at(mark.at.time_ns, mark.at.device);
    const auto device = devices_.find(mark.at.device);
    if (device == devices_.end()) return std::nullopt;
    if (has_framework_steps_) return find(device->second.extents, mark.at.time_ns);
    // A mark that ends a step is in that step.
    const bool ends = mark.what == Mark::step_end || mark.what == Mark::model_end || mark.what == Mark::iteration_end;
    return device->second.marks.at(mark.at.time_ns - (ends ? 1 : 0));
}

StepFinder::Step StepFinder::at(std::int64_t time_ns, std::uint32_t device) const {
    if (!on_host_.empty()) return find(on_host_, time_ns);
    if (inference_) {
        for (const auto& [id, extents] : inference_->extents) {
            if (device != NPUPIPE_NONE && device != id) continue;
            if (const Step step = find(extents, time_ns)) return step;
        }
    }
    for (const auto& [id, known] : devices_) {
        if (device != NPUPIPE_NONE && device != id) continue;
        if (const Step step = has_framework_steps_ ? find(known.extents, time_ns) : known.marks.at(time_ns))
            return step;
    }
    return std::nullopt;
}

}  // namespace npupipe::actors
