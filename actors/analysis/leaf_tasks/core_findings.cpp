#include "leaf_tasks/core_findings.hpp"

#include <fmt/core.h>

#include "support/layout.hpp"

namespace npupipe::actors {
namespace {

using text::spell_duration;
using text::spell_percent;

// In percent.
constexpr double well_used = 80;
constexpr double notable_wait = 10;
constexpr double chain_bound = 50;

std::int64_t share_of(std::int64_t ns, double percent) {
    return static_cast<std::int64_t>(std::min(static_cast<double>(ns) * percent / 100, 0x1p62));
}

}  // namespace

std::vector<Finding> findings_of(const CoreEvidence& evidence) {
    std::vector<Finding> found;
    CoreTime all = evidence.cube;
    all.merge(evidence.vector);
    if (all.available_ns == 0) return found;

    const auto use_of = [](const CoreTime& time) { return time.percent(time.busy_ns); };
    const auto spell_use = [&](const CoreTime& time) { return spell_percent(use_of(time)); };
    const double best_use = std::max(use_of(evidence.cube), use_of(evidence.vector));
    const bool is_busy = best_use >= well_used;
    found.push_back(
        {"core_utilisation", is_busy ? 0 : share_of(evidence.rounds_ns, 100 - best_use), 100 - best_use,
         fmt::format("Inside the operator, the cube cores are busy for {} of the time and the vector cores for {}.",
                     spell_use(evidence.cube), spell_use(evidence.vector)),
         is_busy ? "The busier kind is the limit: make its leaf functions faster, or move work to the other."
                 : "Neither kind is kept busy: core_summary.csv says what each core waited for."});

    if (const double waiting = all.percent(all.schedule_wait_ns); waiting >= notable_wait) {
        found.push_back({"core_scheduling", share_of(evidence.rounds_ns, waiting), waiting,
                         fmt::format("For {} of the cores' time, their next task was ready but not yet handed over.",
                                     spell_percent(waiting)),
                         "Make fewer and larger leaf tasks, with larger tiles or by merging subgraphs."});
    }
    if (evidence.linked_ns > 0) {
        const double chain = 100 * static_cast<double>(evidence.path_ns) / static_cast<double>(evidence.linked_ns);
        const bool is_bound = chain >= chain_bound;
        found.push_back(
            {"core_critical_path", is_bound ? evidence.path_ns : 0, chain,
             fmt::format(
                 "The critical path is {} of the operator's {}. With these tasks and cores it could take {} at best.",
                 spell_duration(evidence.path_ns), spell_duration(evidence.linked_ns),
                 spell_duration(evidence.best_ns)),
             is_bound ? "Split or speed up the tasks in critical_path.csv, since more cores cannot help them."
                      : "The dependencies leave room for more overlap."});
    }
    for (Finding& finding : found) finding.device = evidence.device;
    return found;
}

}  // namespace npupipe::actors
