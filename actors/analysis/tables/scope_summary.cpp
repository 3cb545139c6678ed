#include "tables/scope_summary.hpp"

#include <string>
#include <tuple>

#include "record/scope_levels.hpp"

namespace npupipe::actors {
namespace {

/// The vendor's analyser leaves a type as the dump spells it.
std::string event_of(std::string_view type) {
    const bool is_bare = type.starts_with("UNKNOWN(") && type.ends_with(')');
    return is_bare ? std::string{type} : '[' + std::string{type} + ']';
}

}  // namespace

ScopeSummary::ScopeSummary(core::Names& names, core::Account& account)
    : account_{account},
      ignored_levels_{names.intern(name_of(ScopeLevel::instant)), names.intern(name_of(ScopeLevel::step)),
                      names.intern(name_of(ScopeLevel::device))} {}

void ScopeSummary::on_spans(std::span<const npupipe_span> spans) {
    for (const npupipe_span& span : spans) {
        if (std::find(ignored_levels_.begin(), ignored_levels_.end(), span.level) != ignored_levels_.end()) continue;
        // A dump's threads are not this process's, even where their ids are equal.
        const std::uint64_t thread = span.correlation_id / host_scope_ids << 32 | span.thread;
        const SelfTime::Result self = threads_[thread].add(span.start_ns, span.end_ns);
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

core::TableBuilder ScopeSummary::table(core::Names& names) const {
    namespace cell = core::cell;
    std::vector<Group> groups;
    groups.reserve(groups_.size());
    for (const auto& [name, group] : groups_) groups.push_back(group);
    const auto key = [](const Group& group) { return std::tuple{group.first_start_ns, core::view(group.type)}; };
    std::sort(groups.begin(), groups.end(), [&](const Group& a, const Group& b) { return key(a) < key(b); });

    const auto reference = static_cast<double>(reference_ns());
    core::TableBuilder table{names,
                             "scope_summary",
                             {"event", "count", "avg(us)", "total(us)", "w-percent", "self(us)", "min(us)", "max(us)"}};
    for (const Group& group : groups) {
        const Durations& whole = group.whole;
        const auto total = static_cast<double>(whole.total_ns);
        table.add_row({cell::text(names.intern(event_of(core::view(group.type)))), cell::integer(whole.count),
                       cell::real(total / (1000 * static_cast<double>(whole.count))), cell::duration(whole.total_ns),
                       cell::real(reference == 0 ? 0 : total / reference), cell::duration(group.self.total_ns),
                       cell::duration(whole.least_ns), cell::duration(whole.most_ns)});
    }
    return table;
}

}  // namespace npupipe::actors
