// Where a rank stands in a job with pipeline, tensor and expert parallelism, and which groups it is in.
#pragma once

#include <string>
#include <vector>

#include "sim/names.hpp"
#include "sim/scenario.hpp"

namespace npupipe::sim {

namespace name {
inline constexpr Name reduce_scatter{"hcom_reduceScatter_"};
inline constexpr Name send_receive{"hcom_batchSendRecv_"};
}  // namespace name

struct RankGroup {
    std::string role;                 ///< as Megatron calls it, such as "tp"
    std::string name;                 ///< the same on all its ranks
    std::vector<std::int64_t> ranks;  ///< rising
    std::uint32_t place;              ///< of this rank among them
};

/// As Megatron does, it numbers the ranks by tensor part first, then by replica, and then by stage.
struct ParallelPlan {
    /// The scenario is a rank's. Without `parallel`, all ranks are replicas.
    explicit ParallelPlan(const Scenario& scenario);

    std::vector<const RankGroup*> groups() const { return {&world, &pipeline, &tensor, &data, &expert}; }

    RankGroup world;
    RankGroup pipeline;  ///< the place in it is the stage
    RankGroup tensor;
    RankGroup data;
    RankGroup expert;
};

/// Empty if the ranks can be split as the scenario says; otherwise what is wrong, and the fix.
std::string check_parallel(const Scenario& job);

/// The members `distributed_args` and `parallel_group_info` of a rank's profiler_metadata.json.
std::string layout_metadata(const Scenario& scenario);

}  // namespace npupipe::sim
