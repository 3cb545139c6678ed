// Ties tasks to their PyTorch step and operator. It reads the framework's files only as far as the tasks have come.
#pragma once

#include "decode/records.hpp"
#include "torch/task_queue.hpp"
#include "torch/torch_operators.hpp"
#include "torch/torch_steps.hpp"

namespace npupipe::actors {

class TorchLinks {
public:
    /// The capture must have a `torch_folder`.
    TorchLinks(const CaptureInfo& capture, core::Names& names, core::Account& account);

    bool has_steps() const { return !steps_.empty(); }

    /// Gives each TickTask its `framework`.
    void link(core::Batch& tasks);

    TorchOperators& operators() { return operators_; }

private:
    /// The step that a device is in.
    struct Current {
        TorchSteps::Step step;
        std::int64_t end_ns;  ///< of it and of its tasks so far
    };

    void link(const TickTask& ticks, npupipe_framework& framework, core::Arena& arena);
    bool is_device_time(const npupipe_task& task) const;
    void set_step(const TorchSteps::Step* own, const npupipe_task& task, npupipe_framework& framework);

    const CaptureInfo& capture_;
    core::Account& account_;
    core::Account unreported_;  ///< the file of operators is read twice, but its damage counts once
    core::Name ai_core_;
    std::vector<core::Name> copies_and_events_;  ///< host types
    bool has_files_ = false;
    TickClock clock_;
    TaskQueue queue_;
    TorchSteps steps_;
    TorchOperators operators_;
    std::map<std::uint32_t, Current> current_;  ///< by device
};

}  // namespace npupipe::actors
