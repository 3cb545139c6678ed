// The members of a Comparison.
#include <npupipe/diff.hpp>

#include <algorithm>
#include <array>
#include <boost/json.hpp>
#include <cmath>

#include "support/characters.hpp"

namespace npupipe {
namespace {

namespace json = boost::json;

std::int64_t whole(double value) { return std::llround(std::clamp(value, -0x1p62, 0x1p62)); }

json::value json_of(const std::optional<OperatorFigures>& figures) {
    if (!figures) return nullptr;
    json::object object{{"name", figures->name},
                        {"count", whole(figures->count)},
                        {"total_time_ns", whole(figures->total)},
                        {"median_ns", whole(figures->median)},
                        {"median_low_ns", whole(figures->median_low)},
                        {"median_high_ns", whole(figures->median_high)}};
    if (figures->cycles > 0) object["cycles"] = whole(figures->cycles);
    if (!figures->verdict.empty()) object["verdict"] = figures->verdict;
    for (const auto& [pipe, ratio] : figures->pipes) object[pipe] = ratio;
    return object;
}

json::object json_of(const RunFigures& run) {
    return {{"path", text::make_printable(run.path)},
            {"busy_ns", run.busy ? json::value(whole(*run.busy)) : nullptr},
            {"idle_ns", run.idle ? json::value(whole(*run.idle)) : nullptr},
            {"host_bound", run.is_host_bound ? json::value(*run.is_host_bound) : nullptr}};
}

}  // namespace

const char* name_of(OperatorChange::Outcome outcome) {
    constexpr std::array names{"slower", "faster", "within spread", "new", "vanished"};
    return names[static_cast<std::size_t>(outcome)];
}

std::size_t Comparison::regressions() const {
    return std::count_if(changes.begin(), changes.end(),
                         [](const OperatorChange& change) { return change.is_regression; });
}

std::string Comparison::to_json() const {
    json::array operators;
    for (const OperatorChange& change : changes) {
        operators.push_back(json::object{{"outcome", name_of(change.outcome)},
                                         {"regression", change.is_regression},
                                         {"change_percent", change.percent ? json::value(*change.percent) : nullptr},
                                         {"impact_ns", whole(change.impact)},
                                         {"a", json_of(change.before)},
                                         {"b", json_of(change.after)}});
    }
    json::array sentences;
    for (const std::string& warning : warnings) sentences.emplace_back(text::make_printable(warning));
    return json::serialize(json::object{{"format", 1},
                                        {"a", json_of(before)},
                                        {"b", json_of(after)},
                                        {"regressions", regressions()},
                                        {"warnings", std::move(sentences)},
                                        {"operators", std::move(operators)}});
}

}  // namespace npupipe
