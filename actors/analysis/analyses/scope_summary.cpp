// The time spent in each type of scope: the summary of the vendor's dump analyser, and self time.
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <string>
#include <tuple>

#include "answers/durations.hpp"
#include "answers/self_time.hpp"
#include "host/analysis.hpp"
#include "record/scope_levels.hpp"

namespace npupipe::actors {
namespace {

constexpr auto scope_summary_table = declare_table(
    "scope_summary", "A row for each type of host scope.", column::text("event", "event", "The type of the scopes"),
    column::integer("count", "count", "How many there were"),
    column::real("avg_us", "avg(us)", "The average duration").in("us").exact(),
    column::duration("total_ns", "total(us)", "The sum of their durations"),
    column::real("w_percent", "w-percent",
                 "That sum as a fraction of the time of AclCompileAndExecute, OpExecute or Execute")
        .exact(),
    column::duration("self_ns", "self(us)", "Their time outside the scopes that they contain"),
    column::duration("min_ns", "min(us)", "The shortest duration"),
    column::duration("max_ns", "max(us)", "The longest duration"));

class ScopeSummary final : public Analysis {
public:
    explicit ScopeSummary(AnalysisContext& context);

    void on_scopes(std::span<const npupipe_span> spans, Selections selections) override;
    void write(core::Batch& tables, bool is_last) override;

private:
    struct Group {
        core::Name type;
        std::int64_t first_start_ns = INT64_MAX;
        Durations whole;
        Durations self;
    };

    std::int64_t reference_ns() const;

    core::Names& names_;
    core::Account& account_;
    std::array<core::Name, 3> ignored_levels_;
    boost::unordered_flat_map<core::Name, Group> groups_;
    boost::unordered_flat_map<std::uint64_t, SelfTime> threads_;
};

/// The vendor's analyser leaves a type as the dump spells it.
std::string event_of(std::string_view type) {
    const bool is_bare = type.starts_with("UNKNOWN(") && type.ends_with(')');
    return is_bare ? std::string{type} : '[' + std::string{type} + ']';
}

ScopeSummary::ScopeSummary(AnalysisContext& context)
    : names_{context.names},
      account_{context.account},
      ignored_levels_{names_.intern(name_of(ScopeLevel::instant)), names_.intern(name_of(ScopeLevel::step)),
                      names_.intern(name_of(ScopeLevel::device))} {}

void ScopeSummary::on_scopes(std::span<const npupipe_span> spans, Selections selections) {
    for (std::size_t i = 0; i < spans.size(); ++i) {
        const npupipe_span& span = spans[i];
        if (std::find(ignored_levels_.begin(), ignored_levels_.end(), span.level) != ignored_levels_.end()) continue;
        // A dump's threads are not this process's, even where their ids are equal.
        const std::uint64_t thread = span.correlation_id / host_scope_ids << 32 | span.thread;
        const SelfTime::Result self = threads_[thread].add(span.start_ns, span.end_ns);
        if (selections[i] != Selection::kept) continue;
        if (!self.is_exact) account_.note(core::reason::self_time_inexact, 1, {.time_ns = span.start_ns});

        Group& group = groups_.try_emplace(span.name, Group{span.name}).first->second;
        group.first_start_ns = std::min(group.first_start_ns, span.start_ns);
        group.whole.add(span.end_ns - span.start_ns);
        group.self.add(self.ns);
    }
}

/// What `w-percent` is a fraction of.
std::int64_t ScopeSummary::reference_ns() const {
    for (const std::string_view type : {"AclCompileAndExecute", "OpExecute", "Execute"}) {
        for (const auto& [name, group] : groups_) {
            if (core::view(name) == type && group.whole.total_ns > 0) return group.whole.total_ns;
        }
    }
    return 0;
}

void ScopeSummary::write(core::Batch& tables, bool is_last) {
    if (!is_last) return;
    std::vector<Group> groups;
    groups.reserve(groups_.size());
    for (const auto& [name, group] : groups_) groups.push_back(group);
    const auto key = [](const Group& group) { return std::tuple{group.first_start_ns, core::view(group.type)}; };
    std::sort(groups.begin(), groups.end(), [&](const Group& a, const Group& b) { return key(a) < key(b); });

    const auto reference = static_cast<double>(reference_ns());
    core::TableBuilder table{names_, scope_summary_table};
    for (const Group& group : groups) {
        const Durations& whole = group.whole;
        const auto total = static_cast<double>(whole.total_ns);
        table.add_row({cell::text(names_.intern(event_of(core::view(group.type)))), cell::integer(whole.count),
                       cell::real(total / (1000 * static_cast<double>(whole.count))), cell::duration(whole.total_ns),
                       cell::real(reference == 0 ? 0 : total / reference), cell::duration(group.self.total_ns),
                       cell::duration(whole.least_ns), cell::duration(whole.most_ns)});
    }
    table.write_to(tables);
}

}  // namespace

AnalysisType scope_summary_analysis() {
    return {.name = "scope_summary",
            .tables = {scope_summary_table},
            .needs = need::scopes,
            .make = make_analysis<ScopeSummary>,
            .is_vendors = true,
            .runs_without_profile = true};
}

}  // namespace npupipe::actors
