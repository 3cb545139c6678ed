#include "sim/annotations.hpp"

#include <fmt/core.h>

#include "sim/launch.hpp"

namespace npupipe::sim {
namespace {

constexpr std::uint64_t weights_address = 0x1240'0000'0000;
constexpr std::int64_t weights_bytes = 96 << 20;
constexpr std::uint64_t workspace_address = 0x1250'0000'0000;
constexpr std::int64_t workspace_bytes = (4 << 20) + 512;
constexpr std::uint64_t reserved_bytes = 128 << 20;

}  // namespace

Annotations::Annotations(HostThread& thread)
    : thread_{thread},
      has_steps_{thread.runtime.scenario.has("steps")},
      has_marks_{thread.runtime.scenario.has("marks")},
      has_memory_{thread.runtime.scenario.has("memory")},
      has_torch_layers_{!thread.runtime.scenario.torch.records.empty()} {
    plan_allocation(thread.runtime.catalog.layer().front(), weights_address, weights_bytes);
}

void Annotations::plan_step_start() {
    ++step_;
    layer_ = 0;
    thread_.plan([this] {
        step_began_ = thread_.now();
        // Longer than one record holds.
        const std::string text = fmt::format("step {} {:-<160} starts", step_, "");
        if (has_marks_) thread_.log.message(++thread_.runtime.messages, text, step_began_, step_began_);
        return returned();
    });
    is_step_marked_ = has_steps_ && thread_.runtime.claim(2);
    if (is_step_marked_) plan_mark(wire::mark::step_start, step_);
}

void Annotations::plan_layer_start() {
    ++layer_;
    if (has_torch_layers_) {
        thread_.plan([this, layer = layer_] {
            thread_.torch->begin_layer(layer, thread_.now());
            return returned();
        });
    }
    plan_allocation(thread_.runtime.catalog.side_kernel(), workspace_address, workspace_bytes);
    is_layer_marked_ = has_marks_ && thread_.runtime.claim(2);
    if (!is_layer_marked_) return;
    range_ = ++thread_.runtime.messages;
    thread_.plan([this] {
        layer_began_ = thread_.now();
        return returned();
    });
    plan_mark(wire::mark::tx, range_);
}

void Annotations::plan_layer_end() {
    if (is_layer_marked_) {
        plan_mark(wire::mark::tx, range_);
        thread_.plan([this] {
            thread_.log.message(range_, fmt::format("layer {}", layer_), layer_began_, thread_.now());
            return returned();
        });
    }
    plan_allocation(thread_.runtime.catalog.side_kernel(), workspace_address, -workspace_bytes);
    if (!has_torch_layers_) return;
    thread_.plan([this] {
        thread_.torch->end_layer(thread_.now());
        return returned();
    });
}

void Annotations::plan_step_end() {
    if (is_step_marked_) plan_mark(wire::mark::step_end, step_);
    thread_.plan([this] {
        const Time now = thread_.now();
        if (has_marks_) thread_.log.message(0, "train_step", step_began_ + moment, now);
        if (has_memory_) thread_.device.log().log_memory(allocated_, now);
        return returned();
    });
    if (thread_.torch) plan_torch_step_end();
}

/// A process has one series of steps, so each device's thread waits for the others, unless the run is ending.
void Annotations::plan_torch_step_end() {
    Runtime& runtime = thread_.runtime;
    thread_.plan([this, &runtime] {
        TorchStep& step =
            runtime.torch_steps.try_emplace(step_, TorchStep{step_began_, runtime.devices.size()}).first->second;
        thread_.torch->end_step(thread_.now());
        step.began = std::min(step.began, step_began_);
        if (--step.absent > 0) return returned();
        thread_.torch->step(step_, step.began, thread_.now());
        runtime.torch_steps.erase(step_);
        return returned();
    });
    thread_.plan([this, &runtime] {
        return runtime.torch_steps.contains(step_) && runtime.unclaimed_tasks > 0 ? resume_in(10us) : returned();
    });
}

void Annotations::plan_mark(std::uint16_t what, std::uint64_t index) {
    thread_.plan(Launch{thread_,
                        thread_.streams.front(),
                        {.operation = &thread_.runtime.catalog[Kind::mark], .mark = what, .index = index}});
}

void Annotations::plan_allocation(const Operation& owner, std::uint64_t address, std::int64_t bytes) {
    if (!has_memory_) return;
    thread_.plan([this, &owner, address, bytes] {
        allocated_ += bytes;
        thread_.log.allocation(
            {{}, address, bytes, owner.op_name.hash, allocated_, reserved_bytes, thread_.device.number()},
            thread_.now());
        return returned();
    });
}

}  // namespace npupipe::sim
