#include "ranks/merged.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ranks/alignment.hpp"
#include "ranks/wording.hpp"
#include "support/layout.hpp"

namespace npupipe::actors::ranks {
namespace {

/// Replicas serve different requests, so only the time of the same calls is compared, and it must differ by more.
void compare_replicas(const std::vector<JudgedJob*>& replicas, OperatorKinds& kinds) {
    constexpr double least_slowdown = 0.05;
    std::vector<std::vector<Rank*>> sets;
    for (JudgedJob* replica : replicas) {
        sets.emplace_back();
        for (Rank& rank : replica->cluster.ranks) sets.back().push_back(&rank);
    }
    const std::vector<std::optional<Slowdown>> slowdowns = compare_speeds(sets, kinds);
    for (std::size_t i = 0; i < replicas.size(); ++i) {
        JudgedJob& replica = *replicas[i];
        const std::optional<Slowdown>& slowdown = slowdowns[i];
        if (!slowdown || !slowdown->is_clear() || slowdown->of_median_operator < least_slowdown ||
            !replica.causes.empty())
            continue;
        const Rank& first = replica.cluster.ranks.front();
        const double share = slowdown->of_median_operator;
        const double ns = static_cast<double>(first.whole.computing_ns) * share / (1 + share);
        Finding finding{"slow_replica",
                        fmt::format("The replica {} takes {} longer than the other replicas for the same operators.",
                                    text::spell_name(folder_name_of(first)), text::spell_percent(100 * share)),
                        "If its requests are no larger than theirs, check its device's frequency and temperature.", ns,
                        share};
        add_gain(finding, replica.cluster, ns * replica.cluster.step_ns / std::max(replica.cluster.run_ns, 1.0));
        replica.causes.push_back(std::move(finding));
        std::erase_if(replica.remarks, [](const Finding& remark) { return remark.kind == "healthy"; });
    }
}

bool states_its_size(const Job& job) {
    return std::any_of(job.ranks.begin(), job.ranks.end(), [](const Rank& rank) {
        return rank.layout.ranks > 0 || std::any_of(rank.groups.begin(), rank.groups.end(),
                                                    [](const Membership& each) { return each.size > 0; });
    });
}

}  // namespace

JudgedJob::JudgedJob(Job job, std::int64_t least_size, OperatorKinds& kinds)
    : kind{job.kind},
      round{job.round},
      replica_set{job.replica_set},
      is_one_profile{job.is_one_profile()},
      cluster{std::move(job.ranks), least_size} {
    if (is_alone()) {
        cluster.missing.clear();
        return;
    }
    find_stages(cluster);
    align_clocks(cluster);
    arrivals = find_arrivals(cluster);
    explanations = judge_ranks(cluster, kinds);
    links = judge_links(cluster);
    const auto tells_more = [](const Link& link) { return link.remote != nullptr || link.blamed != nullptr; };
    if (std::none_of(links.begin(), links.end(), tells_more)) slow_groups = judge_groups(cluster, arrivals);
    pipeline = measure_stages(cluster);
    causes = list_causes(*this, kinds);
    remarks = list_remarks(*this);
}

Merged::Merged(std::vector<Rank> ranks, std::int64_t least_size) {
    OperatorKinds kinds;
    std::vector<Job> sorted = sort_into_jobs(std::move(ranks));
    std::map<std::size_t, std::vector<JudgedJob*>> replica_sets;
    for (Job& job : sorted) {
        const std::int64_t size = sorted.size() > 1 && states_its_size(job) ? 0 : least_size;
        JudgedJob& judged = jobs.emplace_back(std::move(job), size, kinds);
        if (judged.kind == Job::Kind::replica) replica_sets[judged.replica_set].push_back(&judged);
    }
    for (const auto& set : replica_sets) compare_replicas(set.second, kinds);
}

bool Merged::has_only_runs() const {
    return std::all_of(jobs.begin(), jobs.end(), [](const JudgedJob& job) { return job.kind == Job::Kind::run; });
}

std::vector<std::filesystem::path> Merged::lone_summaries() const {
    std::vector<std::filesystem::path> files;
    for (const JudgedJob& job : jobs) {
        if (job.is_alone()) files.emplace_back(job.cluster.ranks.front().file);
    }
    return files;
}

}  // namespace npupipe::actors::ranks
