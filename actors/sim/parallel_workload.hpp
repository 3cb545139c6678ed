// What a rank of a job with pipeline, tensor and expert parallelism launches, on one stream.
#pragma once

#include <map>
#include <tuple>

#include "sim/annotations.hpp"
#include "sim/host_thread.hpp"
#include "sim/parallel_plan.hpp"

namespace npupipe::sim {

class ParallelWorkload final : public HostThread {
public:
    ParallelWorkload(Runtime& shared, Device& own_device);

private:
    /// One communication operator of this rank, with the records of its tasks.
    struct Exchange {
        Name type;
        Party party;
        Transfer record;
        Transfer wait;
        Transfer copy;
    };

    void plan_more() override;
    void plan_step();
    void plan_pass(bool is_forward);
    void plan_layer();
    void plan_experts();
    void plan_extra_work();
    void plan_kernel(const Operation& kernel, Task task = {});

    void plan_collective(const RankGroup& group, const Name& type, std::uint64_t bytes);
    /// With the stage before or after this one, if there is one.
    void plan_send_receive(std::int64_t direction);
    void plan_exchange(const RankGroup& group, const Name& type, std::uint32_t remote, std::uint64_t bytes,
                       const Meeting& meeting);
    /// The next meeting of some ranks. `place` tells apart the pairs of a pipeline's group.
    Meeting meet(const RankGroup& group, std::size_t parties, std::size_t place = 0);

    ParallelPlan plan_;
    Stream* control_stream_;
    Annotations annotations_;
    std::int64_t steps_;  ///< to run; 0 until stopped
    std::int64_t begun_ = 0;
    bool has_ended_ = false;
    std::map<std::pair<std::string_view, std::size_t>, std::uint64_t> met_;  ///< how often, by group and place
    std::map<std::tuple<std::string_view, std::uint64_t, std::uint32_t, std::uint64_t>, Exchange> exchanges_;
    std::uint64_t operators_ = 0;
    Time operator_began_{};
    Time last_pause_{};
    Time pass_work_{};
    Time extra_work_{};  ///< that a stage with more work has yet to launch
    std::size_t extra_kernels_ = 0;
};

}  // namespace npupipe::sim
