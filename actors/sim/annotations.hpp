// What a training loop reports beside its kernels: steps, marked ranges and memory.
#pragma once

#include "sim/host_thread.hpp"

namespace npupipe::sim {

class Annotations {
public:
    explicit Annotations(HostThread& thread);

    void plan_step_start();
    void plan_layer_start();
    void plan_layer_end();
    void plan_step_end();

private:
    void plan_torch_step_end();
    /// Marks are claimed in pairs, so that the run never ends inside one.
    void plan_mark(std::uint16_t what, std::uint64_t index);
    /// Negative `bytes` release.
    void plan_allocation(const Operation& owner, std::uint64_t address, std::int64_t bytes);

    HostThread& thread_;
    bool has_steps_;
    bool has_marks_;
    bool has_memory_;
    bool has_torch_layers_;
    bool is_step_marked_ = false;
    bool is_layer_marked_ = false;
    std::uint64_t step_ = 0;
    std::uint64_t layer_ = 0;
    std::uint64_t range_ = 0;  ///< the layer's message
    std::uint64_t allocated_ = 0;
    Time step_began_{};
    Time layer_began_{};
};

}  // namespace npupipe::sim
