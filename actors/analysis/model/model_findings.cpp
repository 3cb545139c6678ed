#include "model/model_findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "answers/advice.hpp"
#include "answers/findings.hpp"
#include "support/layout.hpp"

namespace npupipe::actors {
namespace {

/// Below this share of the time, in percent, a finding is only a remark or is left out.
constexpr std::int64_t least_model_share = 5;

/// "step", "decode step" or "step of kind B", with a count before it.
std::string spell_steps(std::int64_t count, const KindFigures& kind, bool is_only_kind) {
    const std::string_view name = core::view(kind.summary.name);
    if (name.size() > 1) return text::spell_count(count, fmt::format("{} step", name));
    return text::spell_count(count, "step") + (is_only_kind ? "" : fmt::format(" of kind {}", name));
}

std::string spell_kernels(const KindFigures& kind) {
    return (kind.are_alike ? "" : "about ") + text::spell_count(kind.median.kernels, "kernel");
}

std::string spell_median(const KindFigures& kind) {
    return (kind.summary.count == 1 ? "which takes " : "with a median of ") +
           text::spell_duration(kind.summary.median_ns);
}

Finding remark_on_steps(const AnalysisContext& context, const StepSums& steps, const std::vector<KindFigures>& kinds) {
    const bool is_inferred = steps.source() >= StepSource::layers;
    const std::string advice = is_inferred
                                   ? Adviser{context.capture, context.profile.settings, false}.on_inferred_steps()
                                   : "The table steps has each step's busy and idle time.";
    if (steps.source() == StepSource::repetition && kinds.size() == 1) {
        return {"steps", 0, 0,
                fmt::format("No step is marked. A sequence of {} runs {}, {}. The table steps lists each run as a "
                            "step, but it may be a layer.",
                            spell_kernels(kinds[0]), text::spell_count(kinds[0].summary.count, "time"),
                            spell_median(kinds[0])),
                advice};
    }
    constexpr std::size_t most_kinds = 3;
    std::string words = is_inferred ? "No step is marked, but the kernels show " : "The run has ";
    for (std::size_t i = 0; i < std::min(kinds.size(), most_kinds); ++i) {
        words += fmt::format("{}{} {} {}, {}", i == 0 ? "" : "; ",
                             spell_steps(kinds[i].summary.count, kinds[i], kinds.size() == 1),
                             core::view(kinds[i].summary.name).size() == 1 && kinds.size() > 1 ? "with" : "of",
                             spell_kernels(kinds[i]), spell_median(kinds[i]));
    }
    if (kinds.size() > most_kinds) words += "; and " + text::spell_count(kinds.size() - most_kinds, "more kind");
    words += '.';
    if (steps.source() == StepSource::torch && steps.other_kernels() > 0)
        words += fmt::format(" It also has {} outside any step.", text::spell_count(steps.other_kernels(), "kernel"));
    return {"steps", 0, 0, words, advice};
}

Finding slow_step_finding(const KindFigures& kind, bool is_only_kind, std::int64_t all_steps_ns) {
    const SlowStep& worst = *std::max_element(kind.slow.begin(), kind.slow.end(), [](const auto& a, const auto& b) {
        return a.step.time_ns < b.step.time_ns;
    });
    std::string words = fmt::format(
        "Step {}{} takes {}, against a median of {} over {}. The main cause is {}.", worst.step.number,
        worst.is_warm_up ? " is a warm-up: it" : "", text::spell_duration(worst.step.time_ns),
        text::spell_duration(kind.summary.median_ns), spell_steps(kind.summary.count, kind, is_only_kind), worst.cause);
    if (kind.slow_count > 1) {
        words += fmt::format(" In all, {} slow steps take {} more than the median.", text::spell_count(kind.slow_count),
                             text::spell_duration(kind.extra_ns));
    }
    const bool is_notable = kind.extra_ns >= all_steps_ns / 100 * least_model_share;
    return {"slow_step",
            is_notable ? kind.extra_ns : 0,
            std::nullopt,
            words,
            worst.is_warm_up
                ? "Run more steps before you profile, or leave it out with --steps."
                : fmt::format("The table step_outliers lists the slow steps. --steps {} analyses this one.",
                              worst.step.number),
            kind.summary.name};
}

}  // namespace

void hand_in_model_findings(AnalysisContext& context, std::uint32_t device, const StepSums& steps,
                            const std::vector<KindFigures>& kinds, const BlockSums& blocks) {
    const auto add = [&](Finding finding) {
        finding.device = device;
        hand_in(context, std::move(finding));
    };
    if (!kinds.empty()) add(remark_on_steps(context, steps, kinds));

    std::int64_t all_steps_ns = 0;
    for (const KindFigures& kind : kinds) all_steps_ns = saturated_sum(all_steps_ns, kind.summary.total_ns);
    const auto worst = std::max_element(kinds.begin(), kinds.end(),
                                        [](const auto& a, const auto& b) { return a.extra_ns < b.extra_ns; });
    // A repeat that may be a layer is no ground for calling it a slow step.
    if (worst != kinds.end() && !worst->slow.empty() && steps.source() != StepSource::repetition)
        add(slow_step_finding(*worst, kinds.size() == 1, all_steps_ns));

    KernelSum conversions = blocks.layouts();
    conversions.add(blocks.casts());
    if (!conversions.is_kept || conversions.percent_of(blocks.all()) < 2 * least_model_share) return;
    const bool is_of_layouts = blocks.layouts().ns >= blocks.casts().ns;
    add({"conversions", conversions.ns, std::nullopt,
         fmt::format("{} only change a layout or a type. They take {}, {} of the kernels' time.",
                     text::spell_count(conversions.kernels, "kernel"), text::spell_duration(conversions.ns),
                     text::spell_percent(conversions.percent_of(blocks.all()))),
         fmt::format("{}.", is_of_layouts ? advice_on_layouts(context) : advice_on_casts)});
}

}  // namespace npupipe::actors
