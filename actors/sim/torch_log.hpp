// Encodes what torch_npu records. Each launching thread works off a task queue, which a Python thread fills.
#pragma once

#include <optional>
#include <string_view>

#include "sim/operation.hpp"
#include "sim/torch_allocator.hpp"

namespace npupipe::sim {

/// The records of one launching thread, and of the Python thread that is `torch.lead` ahead of it. Every time that it
/// is given is the launching thread's.
class TorchLog {
public:
    TorchLog(const Scenario& scenario, TorchFiles& files, std::uint32_t device, std::uint32_t thread);

    /// Reports an aten operator around the range that queued a launch, and that the launch has left the queue.
    void begin_launch(const Operation& operation, Time now);
    void begin_collective(std::string_view name, Time now);
    void end_launch(Time now);

    /// Reports a user's range around a graph's replay, which does not pass through the queue.
    void replay(Time begin, Time end);

    /// Layers count from 1 in each step. With backward operators, the later half of them are the backward pass.
    void begin_layer(std::uint64_t layer, Time now);
    void end_layer(Time now);
    /// What Python does between two steps.
    void end_step(Time now);
    void step(std::uint64_t number, Time begin, Time end);

private:
    struct Operator {
        std::string name;
        std::string_view inner;
        std::string types;
        std::string shapes;
        std::int64_t output_bytes = 0;
        bool is_differentiable = false;
    };
    struct Range {
        std::uint32_t thread;
        Time begin;
        Time end;
        wire::TorchRange::Scope scope = wire::TorchRange::function;
        std::int64_t sequence = -1;
        std::uint64_t forward_thread = 0;
    };

    void call(const Operator& op, Time now);
    void call_from_autograd(const Operator& op, Time begin);
    void range(const Range& range, TorchFiles::Fields fields);
    void mark(wire::TorchMark::Category category, Time time, std::uint32_t thread);
    void frame_event(wire::TorchFrameEvent::Tag tag, std::string_view name, Time time, Time written);
    void enter_frame(std::string_view name, Time time);
    void leave_frame(Time time);

    Clock clock_;
    Time lead_;
    TorchFiles& files_;
    std::uint32_t thread_;
    std::uint32_t python_thread_;
    bool has_stacks_;
    bool has_collections_;
    bool has_ranges_;
    std::uint64_t first_backward_layer_;
    std::optional<TorchAllocator> allocator_;

    // Of the layer that is under way.
    std::uint64_t layer_ = 0;
    Time layer_began_{};
    bool is_backward_ = false;
    std::int64_t next_sequence_;
    std::vector<std::int64_t> sequences_;  ///< of the step's forward operators that have had no backward one

    // Of the launch that is under way.
    std::uint64_t correlation_id_ = 0;
    std::string_view name_;
    std::optional<Time> workspace_taken_;
};

}  // namespace npupipe::sim
