// All that the merge finds of one job.
#pragma once

#include <string>

#include "ranks/jobs.hpp"
#include "ranks/links.hpp"
#include "ranks/stages.hpp"
#include "ranks/verdicts.hpp"

namespace npupipe::actors::ranks {

struct Finding {
    std::string_view kind;
    std::string text;
    std::string advice;
    double ns = 0;  ///< at stake, in the whole run; 0 for a remark
    double share = 0;
    std::optional<std::int64_t> rank;
    std::optional<double> gain_ns;  ///< of a step, without this cause
    std::optional<Confidence> confidence;
};

struct JudgedJob {
    /// A run is listed, but not judged.
    JudgedJob(Job job, std::int64_t least_size, OperatorKinds& kinds);

    /// A replica of one rank, or a run.
    bool is_alone() const { return kind != Job::Kind::job && is_one_profile; }

    Job::Kind kind;
    std::size_t round;
    std::size_t replica_set;
    bool is_one_profile;
    Cluster cluster;
    std::vector<Arrival> arrivals;
    std::vector<Explanation> explanations;
    std::vector<Link> links;
    std::vector<SlowGroup> slow_groups;
    Pipeline pipeline;

    std::vector<Finding> causes;   ///< what slows it, the costliest first
    std::vector<Finding> remarks;  ///< the verdict on the whole if there is no cause, and then what else to know
};

/// In cause_findings.cpp and remarks.cpp.
std::vector<Finding> list_causes(const JudgedJob& job, OperatorKinds& kinds);
std::vector<Finding> list_remarks(const JudgedJob& job);

}  // namespace npupipe::actors::ranks
