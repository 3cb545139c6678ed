// Infers steps from stacks of layers. Their kernels may differ from step to step, as they do in a server.
#pragma once

#include "model/stacks.hpp"

namespace npupipe::actors {

/// It takes all of a device's kernels, in order and with their blocks, and gives them their steps.
class StackSteps {
public:
    /// `latest_step` is the number of the latest inferred step, which it raises.
    explicit StackSteps(std::uint64_t& latest_step) : latest_step_{latest_step} {}

    /// Whether a step is under way.
    bool is_open() const { return is_open_; }
    /// A pipeline's stage runs several forward passes before its first backward one. After this, they are one step.
    void expect_training() { trains_ = true; }
    /// Without this, a step of training lasts until an optimizer has run.
    void expect_no_optimizer() { expects_optimizer_ = false; }

    /// Takes the kernels since the last stack, and then those of this one. It `loops` if the same layers run again
    /// next, with no token chosen in between, as those of a diffusion model do.
    void add(ModelKernels before, const Stack& stack, ModelKernels inside, bool loops);
    /// Takes kernels that no stack follows for now. `are_last` if none ever will.
    void add_rest(ModelKernels kernels, bool are_last);

private:
    void note_endings(ModelKernels kernels);
    bool starts_step(const Stack& stack, bool loops) const;
    std::size_t cut_in(ModelKernels between, std::int64_t next_pause_ns) const;
    void assign(ModelKernels kernels) const;

    std::uint64_t& latest_step_;
    bool is_open_ = false;
    bool trains_ = false;
    bool expects_optimizer_ = true;
    std::vector<core::Name> opening_;  ///< the kernels ahead of the run's first stack

    // Of the step under way.
    std::vector<Stack> stacks_;  ///< one of those that are alike
    bool has_backward_ = false;
    bool has_sampled_ = false;  ///< since the last stack, like the next
    bool has_updated_ = false;
};

}  // namespace npupipe::actors
