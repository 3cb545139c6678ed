// A device's communication operators. They run on two streams of their own, and wait for the other devices.
#pragma once

#include <optional>
#include <vector>

#include "sim/ai_cpu_group.hpp"
#include "sim/host_thread.hpp"

namespace npupipe::sim {

class Collectives {
public:
    explicit Collectives(HostThread& thread);

    /// One that follows what the main stream has so far: in turn an all-reduce, an all-gather and a receive.
    void plan_next();

    /// Catches up with the other devices if the run is ending, and waits for all operators.
    void plan_join();

private:
    bool is_next_mc2() const;
    std::vector<Task> tasks_of_next(const Meeting& meeting) const;
    std::size_t count_of_next() const;
    void plan_operator(std::vector<Task> tasks);

    HostThread& thread_;
    Stream* master_;
    Stream* slave_;
    std::optional<AiCpuGroup> on_ai_cpu_;
    std::optional<AiCpuGroup> mc2_;
    Operation vector_all_reduce_;
    std::uint64_t planned_ = 0;
    Time node_began_{};
};

}  // namespace npupipe::sim
