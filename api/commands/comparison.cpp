// The members of a Comparison.
#include <npupipe/diff.hpp>

#include <algorithm>
#include <boost/json.hpp>
#include <set>

#include "support/comparison_words.hpp"

namespace npupipe {
namespace {

namespace json = boost::json;

using words::rounded;

json::value number_or_null(std::optional<double> number) { return number ? json::value(*number) : nullptr; }

json::array sentences_of(const std::vector<std::string>& sentences) {
    json::array array;
    for (const std::string& sentence : sentences) array.emplace_back(text::make_printable(sentence));
    return array;
}

json::value json_of(const std::optional<OperatorFigures>& figures) {
    if (!figures) return nullptr;
    json::object object{{"name", figures->name},
                        {"count", rounded(figures->count)},
                        {"total_time_ns", rounded(figures->total)},
                        {"median_ns", rounded(figures->median)},
                        {"median_low_ns", rounded(figures->median_low)},
                        {"median_high_ns", rounded(figures->median_high)}};
    if (figures->cycles > 0) object["cycles"] = rounded(figures->cycles);
    if (!figures->verdict.empty()) object["verdict"] = figures->verdict;
    for (const auto& [pipe, ratio] : figures->pipes) object[pipe] = ratio;
    return object;
}

json::object json_of(const RunFigures& run) {
    return {{"path", text::make_printable(run.path)},
            {"busy_ns", run.busy ? json::value(rounded(*run.busy)) : nullptr},
            {"idle_ns", run.idle ? json::value(rounded(*run.idle)) : nullptr},
            {"host_bound", run.is_host_bound ? json::value(*run.is_host_bound) : nullptr}};
}

json::object json_of(const OperatorChange& change) {
    return {{"outcome", name_of(change.outcome)},
            {"regression", change.is_regression},
            {"change_percent", number_or_null(change.percent)},
            {"impact_ns", rounded(change.impact)},
            {"a", json_of(change.before)},
            {"b", json_of(change.after)}};
}

json::array json_of(const std::vector<OperatorChange>& changes) {
    json::array operators;
    for (const OperatorChange& change : changes) {
        json::array shapes;
        for (const OperatorChange& shape : change.shapes)
            shapes.emplace_back(json_of(shape)).as_object()["input_shapes"] = shape.input_shapes;
        operators.emplace_back(json_of(change)).as_object()["shapes"] = std::move(shapes);
    }
    return operators;
}

json::array json_of(const std::vector<PartChange>& parts) {
    json::array array;
    for (const PartChange& part : parts) {
        array.push_back(json::object{{"kind", part.kind},
                                     {"name", part.name},
                                     {"a_ns", rounded(part.before)},
                                     {"b_ns", rounded(part.after)},
                                     {"change_ns", rounded(part.change())}});
    }
    return array;
}

json::object json_of(const WholeChange& whole) {
    return {{"unit", whole.unit},
            {"a_ns", rounded(whole.before)},
            {"b_ns", rounded(whole.after)},
            {"a_count", rounded(whole.count_before)},
            {"b_count", rounded(whole.count_after)},
            {"change_ns", rounded(whole.after - whole.before)},
            {"change_percent", number_or_null(whole.percent)},
            {"outcome", whole.outcome},
            {"regression", whole.is_regression},
            {"parts", json_of(whole.parts)},
            {"groups", json_of(whole.groups)}};
}

json::object json_of(const MemoryChange& peak) {
    return {{"component", peak.component},
            {"a_allocated_mb", number_or_null(peak.allocated_before)},
            {"b_allocated_mb", number_or_null(peak.allocated_after)},
            {"a_reserved_mb", number_or_null(peak.reserved_before)},
            {"b_reserved_mb", number_or_null(peak.reserved_after)}};
}

// NOLINTNEXTLINE(misc-no-recursion): a member has no members
json::object json_of(const Comparison& comparison) {
    json::array wholes;
    json::array memory;
    json::array members;
    for (const WholeChange& whole : comparison.wholes) wholes.push_back(json_of(whole));
    for (const MemoryChange& peak : comparison.memory) memory.push_back(json_of(peak));
    for (const Comparison& member : comparison.members) members.push_back(json_of(member));
    std::vector<std::string> failures = comparison.failures;
    failures.insert(failures.end(), comparison.errors.begin(), comparison.errors.end());
    return {{"format", 1},
            {"a", json_of(comparison.before)},
            {"b", json_of(comparison.after)},
            {"regressions", comparison.regressions()},
            {"warnings", sentences_of(comparison.warnings)},
            {"passed", comparison.fail_over ? json::value(comparison.passed()) : nullptr},
            {"failures", sentences_of(failures)},
            {"notes", sentences_of(comparison.notes)},
            {"name", text::make_printable(comparison.name)},
            {"wholes", std::move(wholes)},
            {"memory", std::move(memory)},
            {"operators", json_of(comparison.changes)},
            {"members", std::move(members)}};
}

}  // namespace

const char* name_of(OperatorChange::Outcome outcome) { return words::spell_outcome(outcome); }

std::size_t Comparison::regressions() const {
    std::set<std::string> names;
    const auto add = [&](const Comparison& each) {
        for (const OperatorChange& change : each.changes) {
            if (change.is_regression) names.insert(change.after->name);
        }
    };
    add(*this);
    std::for_each(members.begin(), members.end(), add);
    return names.size();
}

std::string Comparison::to_json() const { return json::serialize(json_of(*this)); }

}  // namespace npupipe
