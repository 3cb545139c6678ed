// Ties tasks to their PyTorch step and operator, and emits all that is made of torch_npu's files. It reads those only
// as far as the tasks have come.
#pragma once

#include "decode/records.hpp"
#include "torch/python_spans.hpp"
#include "torch/task_queue.hpp"
#include "torch/torch_memory.hpp"
#include "torch/torch_operators.hpp"
#include "torch/torch_steps.hpp"

namespace npupipe::actors {

/// A call that returns false has paused, because it has emitted enough for one turn. Repeat it before any other.
class TorchLinks {
public:
    /// How many "launch" spans may be ahead of the tasks.
    static constexpr std::size_t max_waiting_launches = 1 << 18;

    /// The capture must have a `torch_folder`. `has_rows` asks for the table operator_details.
    TorchLinks(const CaptureInfo& capture, bool has_rows, core::Outlet& outlet);

    /// What it adds to the capture's flags.
    std::uint32_t flags() const;

    /// Notes the "launch" spans, which operators list.
    void add(std::span<const TickSpan> spans);
    /// Gives each TickTask its `framework`.
    bool link(core::Batch& tasks);
    /// For the end: reads and emits the rest.
    bool drain();
    /// Emits what is ready, however little that is.
    void finish();

private:
    /// The step that a device is in.
    struct Current {
        TorchSteps::Step step;
        std::int64_t end_ns;  ///< of it and of its tasks so far
    };
    struct LaunchSpan {
        HostMoment start;
        std::uint64_t correlation_id;
    };

    bool has_steps() const { return !steps_.empty(); }
    bool catch_up(std::int64_t time_ns);
    void take_launch();
    void take_memory_event();
    void link(const TickTask& ticks, npupipe_framework& framework, core::Arena& arena);
    void check_ends(HostMoment launch, HostMoment origin);
    bool is_device_time(const npupipe_task& task) const;
    void set_step(const TorchSteps::Step* own, const npupipe_task& task, npupipe_framework& framework);

    const CaptureInfo& capture_;
    core::Account& account_;
    core::Account unreported_;  ///< some files are read twice, but their damage counts once
    TorchOutput output_;
    core::Name ai_core_;
    core::Name node_level_;
    core::Name launch_;
    std::vector<core::Name> copies_and_events_;  ///< host types
    bool has_operators_ = false;
    bool has_queue_ = false;
    TickClock clock_;
    TaskQueue queue_;
    TorchSteps steps_;
    TorchOperators operators_;
    TorchMemory memory_;
    std::optional<PythonSpans> python_;  ///< if spans are wanted
    Fifo<LaunchSpan> launches_;          ///< by start
    std::size_t linked_ = 0;             ///< of the batch at which `link` has paused
    std::uint64_t kernels_after_operators_ = 0;
    std::uint64_t kernels_after_marks_ = 0;
    std::map<std::uint32_t, Current> current_;  ///< by device
};

}  // namespace npupipe::actors
