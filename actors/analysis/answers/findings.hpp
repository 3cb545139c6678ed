// Puts what the analyses found into a few sentences, each with its figure and what to try.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "answers/results.hpp"
#include "host/analysis.hpp"

namespace npupipe::actors {

inline constexpr auto findings_table = declare_table(
    "findings", "A row for each finding. Those that would gain the most come first.",
    column::text("kind", "Kind", "The kind of finding, as a word for scripts"), column::device,
    column::duration("time_ns", "Time(us)", "The time at stake; empty for a remark"),
    column::real("share_percent", "Share(%)",
                 "That time's share of the run, which lasts from the first kernel to the last")
        .in("%"),
    column::text("finding", "Finding", "What was found"), column::text("advice", "Advice", "What to try"),
    column::duration("gain_ns", "Gain(us)", "How much shorter a step would get; empty if that was not predicted"),
    column::text("change", "Change", "The change that it predicts, as in the table what_if"),
    column::text("subject", "Subject", "The operator that it is about"));

/// So many of the largest types of operator can get a finding.
inline constexpr std::size_t max_operator_findings = 3;

/// All that is known of one device at the end.
struct Evidence {
    std::uint32_t device;
    const DeviceResults& results;
    std::span<const OperatorTotals* const> operators;  ///< by name, and by falling total
    std::span<const OperatorTotals* const> types;      ///< the same by type
    const PipeCounters& pipe_counters;
    AnalysisContext& context;  ///< for what the profile can tell, and how it was made
};

struct Finding {
    std::string_view kind;          ///< a literal
    std::int64_t ns;                ///< at stake; 0 for a remark
    std::optional<double> percent;  ///< of the run
    std::string text;
    std::string advice;
    core::Name subject = nullptr;  ///< the operator's name or type. A kind is listed once for each subject
    std::uint32_t device = 0;      ///< or NPUPIPE_NONE
    /// How much shorter the whole run would be if the user followed the advice. Findings are ranked by it.
    std::optional<std::int64_t> gain_ns;

    // The replay fills these in.
    std::optional<std::int64_t> step_gain_ns;
    core::Name change = nullptr;
    bool is_asked = false;  ///< the user asked about this change, so it is always listed
    bool is_minor = false;  ///< it would gain less than 1% of a step
    bool is_handed_in = false;
};

/// Any analysis may hand in findings, until the end of its `finish`. An empty `percent` is worked out from `ns`.
void hand_in(AnalysisContext& context, Finding finding);

/// Those of the analyses that leave their `Results`, and those that were handed in for this device.
std::vector<Finding> findings_of(const Evidence& evidence);
/// What the profile cannot tell, what a filter chose, and the findings that were handed in for no device.
std::vector<Finding> remarks_on_profile(AnalysisContext& context);

/// Gives one device's findings the gains that the replay predicts, and removes those that a prediction replaces.
void weigh_findings(std::vector<Finding>& findings, std::uint32_t device, AnalysisContext& context);

/// The largest gain first. Where devices share a finding, that of the one with the most at stake stands for all.
core::TableBuilder list_findings(std::vector<Finding> findings, bool names_devices, core::Names& names);

}  // namespace npupipe::actors
