#include "answers/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "answers/advice.hpp"
#include "answers/operator_table.hpp"
#include "support/characters.hpp"
#include "support/layout.hpp"

namespace npupipe::actors {
namespace {

using text::spell_count;
using text::spell_duration;
using text::spell_percent;

// Shares of the run, in percent. It lasts from the first kernel to the last.
constexpr double host_bound_share = 25;
constexpr double notable_share = 5;

constexpr double operator_share = 10;         ///< of the operators' time
constexpr double notable_imbalance = 20;      ///< percent
constexpr double outside_share = 25;          ///< of the device's window
constexpr std::int64_t far_above_median = 3;  ///< times

double percent(std::int64_t part, std::int64_t whole) {
    return whole <= 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
}

std::string spell(core::Name name) { return text::spell_name(core::view(name)); }

struct HandedIn {
    std::vector<Finding> findings;
};

void append_handed_in(AnalysisContext& context, std::uint32_t device, std::vector<Finding>& findings) {
    for (const Finding& finding : context.shared<HandedIn>().findings) {
        if (finding.device == device) findings.push_back(finding);
    }
}

class Finder {
public:
    explicit Finder(const Evidence& evidence)
        : seen_{evidence},
          results_{evidence.results},
          adviser_{evidence.context.capture, evidence.context.profile.settings, evidence.pipe_counters.is_complete()},
          idle_{evidence.results.idle.times()},
          edges_ns_{idle_[Cause::before_first] + idle_[Cause::after_last]},
          span_ns_{evidence.context.has_timeline() ? results_.busy_ns + idle_.sum() - edges_ns_
                                                   : results_.operators_ns} {}

    std::vector<Finding> find() && {
        append_handed_in(seen_.context, seen_.device, found_);
        for (Finding& finding : found_) {
            if (!finding.percent) finding.percent = share(finding.ns);
        }
        find_lateness();
        find_stalls();
        find_waits();
        find_unknown_gaps();
        find_edges();
        find_operators();
        find_fusion();
        remark_on_clock();
        return std::move(found_);
    }

private:
    double share(std::int64_t ns) const { return percent(ns, span_ns_); }
    std::string spell_share(std::int64_t ns) const {
        return fmt::format("{}, {} of {}", spell_duration(ns), spell_percent(share(ns)),
                           seen_.context.has_timeline() ? "the run" : "the operators' time");
    }

    void find_lateness() {
        const std::int64_t late_ns = idle_.late();
        if (share(late_ns) == 0) return;
        const Gap& longest = results_.idle.longest();
        const bool is_in_calls = 2 * idle_[Cause::late_in_call] > late_ns;
        std::string where = is_in_calls
                                ? fmt::format(" The launching thread was mostly inside API calls, above all {}.",
                                              spell(results_.idle.worst_call()))
                                : " The launching thread was mostly outside any API call.";
        if (seen_.context.has(NPUPIPE_CAPTURE_NO_HOST_CALLS)) where.clear();
        where += results_.idle.host_work_sentence();
        const std::string advice = adviser_.on_late_launches(is_in_calls ? core::view(results_.idle.worst_call()) : "");
        // One pause, such as for compiling, says nothing of the rest of the run.
        const double of_rest = percent(late_ns - longest.causes.late(), span_ns_ - longest.ns);
        if (of_rest >= host_bound_share) {
            const char* lead = share(late_ns) >= host_bound_share ? "The run" : "Apart from its longest gap, the run";
            found_.push_back({"host_bound", late_ns, share(late_ns),
                              fmt::format("{} is host-bound: the device waited for late launches for {}.{}", lead,
                                          spell_share(late_ns), where),
                              advice});
        } else if (const std::int64_t pause_ns = longest.causes.late();
                   2 * pause_ns > late_ns && share(pause_ns) >= notable_share) {
            found_.push_back(
                {"host_pause", pause_ns, share(pause_ns),
                 fmt::format("The host paused once, before {}, for {}.", spell(longest.next), spell_share(pause_ns)),
                 "If that is compiling or loading, warm up before you profile."});
        } else if (share(late_ns) >= notable_share) {
            found_.push_back({"late_launches", late_ns, share(late_ns),
                              fmt::format("The device waited for late launches for {}.{}", spell_share(late_ns), where),
                              advice});
        }
    }

    void find_stalls() {
        const std::int64_t ns = idle_[Cause::stall];
        if (share(ns) < notable_share) return;
        const Gap& worst = results_.idle.worst_stall();
        const std::int64_t count = results_.idle.counts()[Cause::stall];
        const std::string which =
            count == 1 ? "It came" : fmt::format("The longest, {}, came", spell_duration(worst.causes[Cause::stall]));
        found_.push_back({"stall", ns, share(ns),
                          fmt::format("{} took {}: work was queued, with nothing ahead of it. {} before {}.",
                                      spell_count(count, "stall"), spell_share(ns), which, spell(worst.next)),
                          "The host is not the cause. Look for another process on the device, or a kernel's first "
                          "load, and measure again."});
    }

    void find_waits() {
        struct Wording {
            Cause cause;
            const char* kind;
            const char* what;
            std::string advice;
        };
        const std::array<Wording, 5> wordings{{
            {Cause::dispatch, "dispatch", "Starting kernels that were already queued", adviser_.on_dispatch()},
            {Cause::event_wait, "event_wait", "Waiting for events",
             "Start what they wait for earlier, or drop needless dependencies."},
            {Cause::communication_wait, "communication_wait", "Waiting for communication",
             "Overlap it with computing, and compare the ranks."},
            {Cause::copy, "copy", "Copying with no kernel running", "Copy ahead of time, on a stream of its own."},
            {Cause::other_task, "other_task", "Running tasks that are no operator's",
             "See task_time.csv for what they are, and stats.json for lost records."},
        }};
        for (const Wording& wording : wordings) {
            const std::int64_t ns = idle_[wording.cause];
            if (share(ns) < notable_share) continue;
            found_.push_back({wording.kind, ns, share(ns), fmt::format("{} took {}.", wording.what, spell_share(ns)),
                              wording.advice});
        }
    }

    void find_unknown_gaps() {
        const std::int64_t ns = idle_[Cause::unknown];
        if (share(ns) < notable_share) return;
        const Gap& worst = results_.idle.worst_unknown();
        const std::int64_t count = results_.idle.counts()[Cause::unknown];
        const std::int64_t worst_ns = worst.causes[Cause::unknown];
        const std::string which = count == 1 ? "It came"
                                  : 2 * worst_ns > ns
                                      ? fmt::format("Most of that is one pause of {}", spell_duration(worst_ns))
                                      : fmt::format("The longest, {}, came", spell_duration(worst_ns));
        const std::string where = fmt::format("{} before {}.", which, spell(worst.next));
        if (seen_.context.has(NPUPIPE_CAPTURE_NO_LAUNCHES)) {  // a remark says why the cause is unknown
            found_.push_back({"idle", ns, share(ns),
                              fmt::format("The device was idle for {}, in {}. {}", spell_share(ns),
                                          spell_count(count, "gap"), where),
                              "To learn why, export the raw capture, the trace or the database of this run. "
                              "The table idle_gaps lists the longest gaps."});
            return;
        }
        const char* const what = seen_.context.has(NPUPIPE_CAPTURE_GPU)
                                     ? "that the trace does not explain"
                                     : "around lost records, or before kernels whose launch is not in the profile,";
        found_.push_back({"unknown", ns, share(ns),
                          fmt::format("{} {} took {}. {}", spell_count(count, "gap"), what, spell_share(ns), where),
                          adviser_.on_unknown_gaps()});
    }

    void find_edges() {
        if (results_.busy_ns == 0 || percent(edges_ns_, span_ns_ + edges_ns_) < outside_share) return;
        found_.push_back(
            {"outside_kernels", edges_ns_, std::nullopt,
             fmt::format("The run takes {} from its first kernel to its last. Another {} lie before or after that.",
                         spell_duration(span_ns_), spell_duration(edges_ns_)),
             "That is setting up and tearing down. Profile only the steady part for a fair busy share."});
    }

    void find_operators() {
        for (const OperatorTotals* type : seen_.types.first(std::min(seen_.types.size(), max_operator_findings))) {
            if (percent(type->durations.total_ns, results_.operators_ns) >= operator_share) add_operator(*type);
        }
        for (const OperatorTotals* totals : seen_.operators) {
            const double imbalance = totals->counters.get().imbalance().value_or(0);
            const auto ns = static_cast<std::int64_t>(static_cast<double>(time_of(*totals, By::name)) *
                                                      std::clamp(imbalance / (100 + imbalance), 0.0, 0.999));
            if (imbalance < notable_imbalance || share(ns) < notable_share || totals->is_mostly(totals->joint_ns))
                continue;
            found_.push_back(
                {"imbalance", ns, share(ns),
                 fmt::format("The slowest block of {} takes {} longer than the average one. That costs up to {}.",
                             spell(totals->name), spell_percent(imbalance), spell_share(ns)),
                 "Split its work more evenly between the blocks.", totals->name});
        }
    }

    /// Calls that overlap take less of the run than the sum of their durations.
    std::int64_t time_of(const OperatorTotals& totals, By by) const {
        return seen_.context.has_timeline() && totals.busy(by) > 0 ? totals.busy(by) : totals.durations.total_ns;
    }

    /// A type goes by its operator's name if it has only one. The name of a GPU's kernel is too long to say more.
    std::string spell_type(const OperatorTotals& type) const {
        const auto is_of_type = [&](const OperatorTotals* row) { return row->type == type.type; };
        const auto names = std::count_if(seen_.operators.begin(), seen_.operators.end(), is_of_type);
        if (type.type == nullptr) return spell(type.name);
        const bool is_gpu = seen_.context.has(NPUPIPE_CAPTURE_GPU);
        if (names < 2) return spell(is_gpu ? type.type : type.name);
        const OperatorTotals* largest = *std::find_if(seen_.operators.begin(), seen_.operators.end(), is_of_type);
        const std::string example = is_gpu || largest->name == type.type ? "" : ", above all " + spell(largest->name);
        return fmt::format("{} (under {} names{})", spell(type.type), spell_count(names), example);
    }

    void add_operator(const OperatorTotals& type) {
        const std::optional<Verdict> verdict = verdict_of(type, seen_.pipe_counters);
        const std::int64_t ns = time_of(type, By::type);
        const Durations& calls = type.durations;
        std::string text = fmt::format("{} takes {}", spell_type(type), spell_share(ns));
        if (share(ns) < notable_share)  // say why it is listed all the same
            text += fmt::format(" but {} of the operators' time",
                                spell_percent(percent(calls.total_ns, results_.operators_ns)));
        text += ", in " + spell_count(calls.count, "call");
        if (calls.count > 1) text += fmt::format(" with a median of {}", spell_duration(type.median()));
        if (calls.most_ns / far_above_median > type.median())
            text += fmt::format(" and a maximum of {}", spell_duration(calls.most_ns));
        text += '.';
        if (verdict)
            text += fmt::format(" It is {}; its busiest pipes are {}.", name_of(*verdict), busiest_pipes(type));
        text += type.work.get().sentence();
        if (type.communicates && seen_.context.has_timeline())
            text += fmt::format(" Nothing overlaps {} of that.", spell_duration(type.alone_ns));
        found_.push_back({"operator", ns, share(ns), text, adviser_.on_operator(type, verdict),
                          type.type != nullptr ? type.type : type.name});
    }

    std::string busiest_pipes(const OperatorTotals& totals) const {
        PipeRatios ratios = seen_.pipe_counters.ratios(totals.counters.get());
        std::string text;
        for (const char* joint : {"", ", ", " and "}) {
            std::optional<double>& ratio = *std::max_element(ratios.begin(), ratios.end());
            if (!ratio) break;
            const std::string_view header = pipes[&ratio - ratios.data()].header;
            text += fmt::format("{}{} at {:.2f}", joint, header.substr(0, header.rfind('_')),
                                *std::exchange(ratio, std::nullopt));
        }
        return text;
    }

    void find_fusion() {
        if (results_.sequences.empty() || share(results_.sequences.front().ns) < notable_share) return;
        const Sequences::Candidate& best = results_.sequences.front();
        found_.push_back(
            {"fusion", best.ns, share(best.ns),
             fmt::format("A sequence of {} short kernels, from {} to {}, repeats {} times. Those kernels take {}.",
                         best.kernels.size(), spell(best.kernels.front()), spell(best.kernels.back()),
                         spell_count(best.count), spell_share(best.ns)),
             fmt::format("Fusing them would save {} launches. The table fusion_candidates lists them.",
                         spell_count(best.launches_saved()))});
    }

    void remark_on_clock() {
        if (!results_.clock || results_.clock->early_tasks == 0) return;
        found_.push_back(
            {"clock", 0, 0,
             fmt::format("By the capture's clocks, {} would start before being launched, by up to {}.",
                         spell_count(results_.clock->early_tasks, "task"), spell_duration(results_.clock->earliest_ns)),
             "These findings and the timelines correct for that. The vendor's tables do not."});
    }

    const Evidence& seen_;
    const DeviceResults& results_;
    Adviser adviser_;
    const ByCause& idle_;
    std::int64_t edges_ns_;
    std::int64_t span_ns_;  ///< from the first kernel to the last. Without a timeline, the time of all operators

    std::vector<Finding> found_;
};

}  // namespace

void hand_in(AnalysisContext& context, Finding finding) {
    if (finding.device != NPUPIPE_NONE) context.shared<Results>().devices.of(finding.device);
    finding.is_handed_in = true;
    context.shared<HandedIn>().findings.push_back(std::move(finding));
}

std::vector<Finding> findings_of(const Evidence& evidence) {
    std::vector<Finding> findings = Finder{evidence}.find();
    for (Finding& finding : findings) finding.device = evidence.device;
    weigh_findings(findings, evidence.device, evidence.context);
    return findings;
}

std::vector<Finding> remarks_on_profile(AnalysisContext& context) {
    std::vector<Finding> remarks;
    const std::string form = context.capture.form == nullptr ? "the profile" : spell(context.capture.form);
    const bool is_gpu = context.has(NPUPIPE_CAPTURE_GPU);
    if (context.has(NPUPIPE_CAPTURE_NO_TASKS)) {
        // A profile names a device only if it has totals or collectives of one.
        const bool is_of_device = !context.profile.devices.empty();
        remarks.push_back(
            {"no_tasks", 0, 0,
             fmt::format("There are no kernels in {}, so operators and the causes of idle time are unknown.", form),
             is_of_device ? "Give npupipe the raw capture, trace_view.json or the profiler's database."
                          : "Nothing ran on a device, or the profiler did not record the device's activity."});
    } else if (context.profile.has_lone_kernels) {
        remarks.push_back({"lone_kernels", 0, 0,
                           "msprof op measures each kernel by itself, so there is no timeline and no idle time.",
                           "The table kernel_blocks has the time and the metrics of each block."});
    } else if (context.has(NPUPIPE_CAPTURE_NO_TIMELINE)) {
        remarks.push_back(
            {"no_timeline", 0, 0, fmt::format("There are no usable start times in {}, so only totals are known.", form),
             "A spreadsheet rounds start times when it saves them. Give npupipe the file as the profiler wrote it."});
    } else if (context.has(NPUPIPE_CAPTURE_NO_LAUNCHES)) {
        remarks.push_back(
            {"no_launches", 0, 0,
             fmt::format("There are no launch times in {}, so the cause of idle time is unknown.", form),
             is_gpu ? "Profile with the CPU activity too."
                    : "The run's raw capture, trace_view.json or database has them, if the host was profiled."});
    }
    if (context.capture.filter != nullptr) {
        remarks.push_back({"filtered", 0, 0,
                           fmt::format("A filter kept {}.", text::make_printable(core::view(context.capture.filter))),
                           "Idle time and shares are of all tasks in the chosen steps, time and devices."});
    }
    for (Finding& remark : remarks) remark.device = NPUPIPE_NONE;
    append_handed_in(context, NPUPIPE_NONE, remarks);
    return remarks;
}

}  // namespace npupipe::actors
