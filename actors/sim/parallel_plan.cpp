#include "sim/parallel_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace npupipe::sim {
namespace {

std::int64_t at_least_one(std::int64_t size) { return std::max<std::int64_t>(size, 1); }

/// The `size` ranks, `stride` apart, that have this one among them.
RankGroup group_around(std::int64_t rank, const char* role, std::int64_t size, std::int64_t stride) {
    const std::int64_t place = rank / stride % size;
    const std::int64_t first = rank - place * stride;
    RankGroup group{role, fmt::format("group_name_{}_{}", role, first), {}, static_cast<std::uint32_t>(place)};
    for (std::int64_t i = 0; i < size; ++i) group.ranks.push_back(first + i * stride);
    return group;
}

}  // namespace

ParallelPlan::ParallelPlan(const Scenario& scenario) {
    const std::int64_t rank = std::max<std::int64_t>(scenario.rank, 0);
    const std::int64_t ranks = at_least_one(scenario.ranks);
    const std::int64_t stages = at_least_one(scenario.parallel.pipeline);
    const std::int64_t parts = at_least_one(scenario.parallel.tensor);
    world = group_around(rank, "default_group", ranks, 1);
    world.name = name::world.text;
    pipeline = group_around(rank, "pp", stages, at_least_one(ranks / stages));
    tensor = group_around(rank, "tp", parts, 1);
    data = group_around(rank, "dp", at_least_one(ranks / stages / parts), parts);
    expert = group_around(rank, "exp", at_least_one(scenario.parallel.expert), parts);
}

std::string check_parallel(const Scenario& job) {
    const Scenario::Parallel& parallel = job.parallel;
    if (job.slow_cause == "stage" && parallel.pipeline < 2)
        return "slow_cause is 'stage', which needs parallel.pipeline of 2 or more";
    if (job.slow_cause == "expert" && parallel.expert < 2)
        return "slow_cause is 'expert', which needs parallel.expert of 2 or more";
    if (!parallel.is_set()) return "";
    const std::int64_t product =
        at_least_one(parallel.pipeline) * at_least_one(parallel.tensor) * at_least_one(parallel.expert);
    if (job.ranks == 0 || job.ranks % product != 0) {
        return fmt::format(
            "ranks is {}, but it must be a multiple of {}, the product of parallel.pipeline, parallel.tensor and "
            "parallel.expert",
            job.ranks, product);
    }
    if (job.collectives != "host" || job.mc2 || !job.graphs.kinds.empty() || !job.gaps.causes.empty() ||
        job.trial.steps > 0)
        return "a job with `parallel` has no graphs, gaps, trial or mc2, and its host launches the collectives; leave "
               "those options out";
    return "";
}

std::string layout_metadata(const Scenario& scenario) {
    const ParallelPlan plan{scenario};
    std::vector<std::string> groups;
    for (const RankGroup* group : plan.groups()) {
        if (group != &plan.world && (group->ranks.size() == 1 || !scenario.parallel.is_set())) continue;
        groups.push_back(fmt::format(R"("{}": {{"group_name": "{}", "group_rank": {}, "global_ranks": [{}]}})",
                                     group->name, group->role, group->place, fmt::join(group->ranks, ", ")));
    }
    return fmt::format(
        R"( "distributed_args": {{"tensor_model_parallel_size": {}, "pipeline_model_parallel_size": {}, "data_parallel_size": {},
  "context_parallel_size": 1, "expert_model_parallel_size": {}, "sequence_parallel": false, "rank": {},
  "world_size": {}}},
 "parallel_group_info": {{{}}})",
        plan.tensor.ranks.size(), plan.pipeline.ranks.size(), plan.data.ranks.size(), plan.expert.ranks.size(),
        scenario.rank, scenario.ranks, fmt::join(groups, ", "));
}

}  // namespace npupipe::sim
