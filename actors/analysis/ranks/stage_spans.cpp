#include "ranks/stage_spans.hpp"

#include <algorithm>

namespace npupipe::actors::ranks {
namespace {

constexpr std::size_t max_drawn_stages = 64;
/// Shorter than this part of the step, communication is not shown.
constexpr std::int64_t finest_part = 400;

/// Of its step with this number or, without steps, from its first sample to its last. It is empty if there is none.
std::pair<std::int64_t, std::int64_t> stretch_of(const Rank& rank, std::optional<std::int64_t> step) {
    for (const Step& each : rank.steps) {
        if (each.number == step && each.start_ns != 0) return {each.start_ns, each.start_ns + each.time_ns};
    }
    std::pair<std::int64_t, std::int64_t> sampled{INT64_MAX, 0};
    for (const Membership& member : rank.groups) {
        for (const std::vector<Collective>* samples : {&member.samples, &member.p2p_samples}) {
            for (const Collective& each : *samples) {
                if (step && each.step != *step) continue;
                sampled = {std::min(sampled.first, each.start_ns), std::max(sampled.second, each.end_ns())};
            }
        }
    }
    return sampled;
}

void add_spans(const Rank& rank, std::optional<std::int64_t> step, std::vector<StageSpan>& spans) {
    const auto [from_ns, until_ns] = stretch_of(rank, step);
    if (from_ns >= until_ns) return;
    std::vector<StageSpan> exchanges;
    for (const Membership& member : rank.groups) {
        for (const Collective& each : member.p2p_samples)
            exchanges.push_back({&rank, "p2p", each.name, each.start_ns, each.time_ns});
        // A sample of a group's collectives would show some, and hide others.
        if (std::ssize(member.samples) < member.collectives) continue;
        for (const Collective& each : member.samples)
            exchanges.push_back({&rank, "collective", each.name, each.start_ns, each.time_ns});
    }
    std::stable_sort(exchanges.begin(), exchanges.end(),
                     [](const StageSpan& a, const StageSpan& b) { return a.start_ns < b.start_ns; });
    std::int64_t now_ns = from_ns;
    const auto add = [&](StageSpan span, std::int64_t end_ns) {
        if (end_ns <= now_ns) return;
        span.start_ns = rank.clock->aligned(now_ns);
        span.time_ns = end_ns - std::exchange(now_ns, end_ns);
        spans.push_back(span);
    };
    for (const StageSpan& each : exchanges) {
        const std::int64_t end_ns = std::min(each.start_ns + each.time_ns, until_ns);
        if (end_ns - std::max(each.start_ns, now_ns) <= (until_ns - from_ns) / finest_part) continue;
        add({&rank, "work"}, each.start_ns);
        add(each, end_ns);
    }
    add({&rank, "work"}, until_ns);
}

}  // namespace

std::vector<StageSpan> spans_of_one_step(const Cluster& cluster, const Pipeline& pipeline) {
    if (pipeline.stages.empty()) return {};
    const Rank& first = *pipeline.stages.front().ranks.front();
    const auto is_aligned = [&](const Stage& stage) {
        const Rank& rank = *stage.ranks.front();
        return rank.clock && first.clock && rank.clock->reference == first.clock->reference;
    };
    if (!std::all_of(pipeline.stages.begin(), pipeline.stages.end(), is_aligned)) return {};
    std::optional<std::int64_t> step;
    if (cluster.steps > 0 && !first.steps.empty()) step = first.steps[first.steps.size() / 2].number;

    std::vector<StageSpan> spans;
    for (std::size_t i = 0; i < std::min(pipeline.stages.size(), max_drawn_stages); ++i)
        add_spans(*pipeline.stages[i].ranks.front(), step, spans);
    std::int64_t earliest_ns = INT64_MAX;
    for (const StageSpan& span : spans) earliest_ns = std::min(earliest_ns, span.start_ns);
    for (StageSpan& span : spans) span.start_ns -= earliest_ns;
    return spans;
}

}  // namespace npupipe::actors::ranks
