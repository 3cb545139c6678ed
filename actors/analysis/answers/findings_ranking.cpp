// Ranks findings by what they would gain. Time that is not on the critical path gains nothing.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "answers/findings.hpp"
#include "replay/wording.hpp"
#include "support/layout.hpp"

namespace npupipe::actors {
namespace {

constexpr std::size_t max_findings = 6;
constexpr double notable_rule_percent = 2;

/// These are listed however many others there are.
bool is_always_listed(const Finding& finding) {
    return finding.ns == 0 || finding.is_asked || finding.kind == "host_bound" ||
           (finding.is_handed_in && finding.percent.value_or(0) >= notable_rule_percent);
}

/// The kinds whose time is that of kernels, or of the gaps between queued kernels.
constexpr auto kinds_on_device = std::to_array<std::string_view>(
    {"imbalance", "dispatch", "ai_cpu", "unaligned_matrix", "unaligned_attention", "throttled"});

class Scales {
public:
    explicit Scales(std::span<const replay::Forecast> forecasts) : forecasts_{forecasts} {
        for (const replay::Forecast& forecast : forecasts_) run_ns_ += forecast.measured_ns * forecast.steps;
    }

    void weigh(Finding& finding) const {
        if (finding.ns == 0 || finding.change != nullptr) {
            finding.is_minor = finding.gain_ns && 100 * *finding.gain_ns < run_ns_;
            return;
        }
        if (finding.kind == "operator") add_doubling(finding);
        if (!finding.gain_ns && std::count(kinds_on_device.begin(), kinds_on_device.end(), finding.kind) > 0)
            finding.gain_ns = std::llround(static_cast<double>(finding.ns) * part_on_path(finding.subject));
        finding.is_minor |= 100 * finding.gain_ns.value_or(finding.ns) < run_ns_;
    }

private:
    void add_doubling(Finding& finding) const {
        const replay::Forecast* most = nullptr;
        std::int64_t most_ns = 0;
        for (const replay::Forecast& forecast : forecasts_) {
            const auto found = forecast.doubling_gains.find(finding.subject);
            if (found == forecast.doubling_gains.end()) continue;
            const std::int64_t gain_ns = found->second * forecast.steps;
            finding.gain_ns = finding.gain_ns.value_or(0) + gain_ns;
            if (most != nullptr && gain_ns <= most_ns) continue;
            most = &forecast;
            most_ns = gain_ns;
            finding.step_gain_ns = found->second;
        }
        if (most == nullptr) return;
        const std::string what = most->kind == nullptr    ? "the run"
                                 : forecasts_.size() == 1 ? "a step"
                                                          : fmt::format("a step of kind {}", core::view(most->kind));
        const double percent =
            100 * static_cast<double>(*finding.step_gain_ns) / static_cast<double>(most->measured_ns);
        finding.text += percent < 1
                            ? fmt::format(" If it were twice as fast, {} would gain less than 1%.", what)
                            : fmt::format(" If it were twice as fast, {} would gain {} ({}).", what,
                                          text::spell_duration(*finding.step_gain_ns), text::spell_percent(percent));
    }

    /// How much of an operator's time, or else of all kernels' time, is on the critical path.
    double part_on_path(core::Name subject) const {
        replay::PathShare own;
        replay::PathShare all;
        for (const replay::Forecast& forecast : forecasts_) {
            const auto add = [&](replay::PathShare& sum, const replay::PathShare& share) {
                sum.on_path_ns += share.on_path_ns * forecast.steps;
                sum.total_ns += share.total_ns * forecast.steps;
            };
            for (const auto& [block, share] : forecast.blocks) add(all, share);
            for (const auto* shares : {&forecast.names, &forecast.types}) {
                if (const auto found = shares->find(subject); found != shares->end()) add(own, found->second);
            }
        }
        const replay::PathShare& share = own.total_ns > 0 ? own : all;
        return share.total_ns > 0 ? static_cast<double>(share.on_path_ns) / static_cast<double>(share.total_ns) : 1;
    }

    std::span<const replay::Forecast> forecasts_;
    std::int64_t run_ns_ = 0;  ///< of all steps
};

/// A graph and fusing are the cures for late launches. So they come before `host_bound`, which only names the cause.
void put_cures_first(std::vector<Finding>& findings) {
    const auto find = [&](std::string_view kind) {
        return std::find_if(findings.begin(), findings.end(),
                            [&](const Finding& each) { return each.kind == kind && !each.is_minor; });
    };
    if (find("fuse") != findings.end())
        std::erase_if(findings, [](const Finding& each) { return each.kind == "fusion"; });
    // Launches are late after the host has waited for the device. The wait is then the better explanation.
    const auto late = find("late_launches");
    const auto wait = find("synchronisation");
    if (late != findings.end() && wait != findings.end() && 2 * wait->ns > late->ns) findings.erase(late);
    if (find("graph") == findings.end()) return;
    std::erase_if(findings, [](const Finding& each) { return each.kind == "late_launches"; });
    const auto cause = find("host_bound");
    if (cause == findings.end()) return;
    std::int64_t gain_ns = std::min(cause->ns, find("graph")->ns);
    if (const auto fuse = find("fuse"); fuse != findings.end() && 2 * fuse->ns > gain_ns)
        gain_ns = std::min(gain_ns, fuse->ns);
    cause->gain_ns = gain_ns - 1;
}

}  // namespace

void weigh_findings(std::vector<Finding>& findings, std::uint32_t device, AnalysisContext& context) {
    std::vector<replay::Forecast>& forecasts = context.shared<replay::Forecasts>().devices[device];
    const bool is_replayed = !forecasts.empty() && forecasts.front().is_replayed;
    const Scales scales{forecasts};
    for (Finding& finding : findings) {
        finding.is_minor = finding.kind == "outside_kernels";
        if (is_replayed) scales.weigh(finding);
    }
    put_cures_first(findings);
}

namespace {

void sort_by_gain(std::vector<Finding>& findings) {
    // A minor finding never leads: if there is no other, the remarks do.
    const bool has_major = std::any_of(findings.begin(), findings.end(),
                                       [](const Finding& each) { return each.ns > 0 && !each.is_minor; });
    const auto rank_of = [&](const Finding& finding) {
        const bool is_remark = finding.ns == 0 && finding.change == nullptr;
        const bool is_minor = finding.is_minor || finding.ns == 0;
        const int tier = is_remark ? 2 : !is_minor ? 0 : has_major ? 1 : 3;
        return std::pair{tier, finding.kind == "outside_kernels" ? 0 : -finding.gain_ns.value_or(finding.ns)};
    };
    std::stable_sort(findings.begin(), findings.end(),
                     [&](const Finding& a, const Finding& b) { return rank_of(a) < rank_of(b); });
}

}  // namespace

core::TableBuilder list_findings(std::vector<Finding> findings, bool names_devices, core::Names& names) {
    sort_by_gain(findings);
    core::TableBuilder table{names, findings_table};
    std::set<std::tuple<std::string_view, core::Name, core::Name>> listed;
    std::size_t counted = 0;
    for (const Finding& finding : findings) {
        const bool is_remark = finding.ns == 0;
        const bool has_room = is_always_listed(finding) || counted < max_findings;
        if (!has_room || !listed.emplace(finding.kind, finding.subject, finding.change).second) continue;
        counted += is_remark || finding.is_asked ? 0 : 1;
        const std::string place =
            names_devices && finding.device != NPUPIPE_NONE ? fmt::format("Device {}: ", finding.device) : "";
        table.add_row({cell::text(names.intern(finding.kind)),
                       finding.device == NPUPIPE_NONE ? npupipe_cell{} : cell::integer(finding.device),
                       duration_if(!is_remark, finding.ns),
                       is_remark || !finding.percent ? npupipe_cell{} : cell::real(*finding.percent),
                       table.own(place + finding.text), table.own(finding.advice),
                       duration_if(finding.step_gain_ns.has_value(), finding.step_gain_ns.value_or(0)),
                       cell::text(finding.change), cell::text(finding.subject)});
    }
    return table;
}

}  // namespace npupipe::actors
