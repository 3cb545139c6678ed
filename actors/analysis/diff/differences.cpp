#include "diff/differences.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/comparison_words.hpp"

namespace npupipe::actors::comparing {
namespace {

using namespace words;

/// These losses change no kernel's name or time.
constexpr auto harmless_losses = std::to_array<std::string_view>(
    {"counters_", "details_unmatched", "reduce_limit", "torch_", "scope_", "core_", "entry_", "sync_corrupt",
     "stages_missing", "round_at_stop", "successor_unknown", "thread_limit"});
/// Each of these stands for one record. Any other loss stands for a file, or for a stretch of unknown length.
constexpr auto losses_of_one_record =
    std::to_array<std::string_view>({"record_", "end_missing", "begin_missing", "launch_", "task_missing", "operator_",
                                     "call_missing", "context_missing", "row_unmatched"});
/// Of the run's calls. Fewer lost records hardly move a mean.
constexpr double harmless_share = 0.005;

bool has_lost_much(const Run& run) {
    double records = 0;
    for (const auto& loss : run.lost) {
        const auto matches = [&](std::string_view start) { return loss.first.starts_with(start); };
        if (std::any_of(harmless_losses.begin(), harmless_losses.end(), matches)) continue;
        if (std::none_of(losses_of_one_record.begin(), losses_of_one_record.end(), matches)) return true;
        records += loss.second;
    }
    return records > harmless_share * run.calls();
}

void add_own_problems(const Run& run, std::vector<Difference>& differences) {
    const RunFigures& figures = run.figures;
    const std::string path = in_backquotes(figures.path);
    if (!figures.is_complete) {
        differences.push_back(
            {path + " lost records, so its counts and totals are too low", has_lost_much(run) ? "lost" : ""});
    }
    if (figures.unlisted_time > 0) {
        differences.push_back(
            {fmt::format("{} has too many operators to list; the smallest, with {} in all, are not compared one by one",
                         path, spell_time(figures.unlisted_time))});
    }
    if (figures.operators.empty()) differences.push_back({path + " lists no operator"});
}

std::string_view allowance_for(std::string_view setting) {
    if (setting == "chip") return "chip";
    if (setting == "filter") return "filter";
    return setting == "number of devices" ? "devices" : "";
}

/// Only the numbers that npupipe itself spells need no quotes.
std::string spell_setting(const std::string& setting, const std::string& value) {
    // A capture does not say which of the two it is from.
    if (setting == "chip" && value == "910B") return "910B or 910_93";
    const bool is_number = value.find_first_not_of("0123456789abcdefx,") == std::string::npos;
    return is_number && setting != "chip" ? value : in_backquotes(value);
}

double sum_over(const Units& units, std::string_view grouping, double Amount::*figure) {
    double sum = 0;
    for (const auto& [key, amount] : units.parts) sum += key.grouping == grouping ? amount.*figure : 0;
    return sum / units.count;
}

/// Empty, unless the layers of both runs were found.
std::string blocks_only_in(const Units& own, const Units& other, char letter) {
    if (own.layers() == 0 || other.layers() == 0) return "";
    std::vector<std::string> names;
    for (const auto& [key, amount] : own.parts) {
        if (key.grouping == grouping::block && key.name != "other" && !other.parts.contains(key))
            names.push_back(quoted_name(key.name));
    }
    return names.empty() ? "" : fmt::format(". Only {} has kernels of {}", letter, fmt::join(names, " and "));
}

std::string on_other_kernels(const std::string& unit, const Units& before, const Units& after) {
    std::string text = fmt::format(
        "The two runs are not the same work: most of their time is in kernels that only one of them has. A {} has {} "
        "calls of kernels in A and {} in B",
        text::make_printable(unit, "`"), spell_calls(sum_over(before, grouping::operators, &Amount::calls)),
        spell_calls(sum_over(after, grouping::operators, &Amount::calls)));
    if (before.layers() > 0 && after.layers() > 0)
        text += fmt::format(", and {} layers in A and {} in B", before.layers(), after.layers());
    text += blocks_only_in(before, after, 'A') + blocks_only_in(after, before, 'B');
    return text +
           ". Check that the model, the batch and the sequence length are the same before you compare the times.";
}

}  // namespace

std::vector<Difference> differences_between(const Run& before, const Run& after) {
    std::vector<Difference> differences;
    const auto& settings = after.figures.settings;
    for (const auto& [setting, value] : before.figures.settings) {
        const auto other = settings.find(setting);
        if (other == settings.end() || other->second == value) continue;
        differences.push_back(
            {fmt::format("the runs' settings differ, which changes times too: {} {} in A, {} in B", setting,
                         spell_setting(setting, value), spell_setting(setting, other->second)),
             allowance_for(setting)});
    }
    if (before.is_gpu != after.is_gpu && !(settings.contains("chip") && before.figures.settings.contains("chip")))
        differences.push_back({fmt::format("only {} ran on a GPU", before.is_gpu ? 'A' : 'B'), "chip"});
    add_own_problems(before, differences);
    add_own_problems(after, differences);
    return differences;
}

std::optional<std::string> on_other_work(const Comparison& comparison, const Units& before, const Units& after) {
    double paired_ns = 0;
    double all_ns = 0;
    double new_shapes_ns = 0;
    double after_ns = 0;
    for (const OperatorChange& change : comparison.changes) {
        const double ns = (change.before ? change.before->total : 0) + (change.after ? change.after->total : 0);
        all_ns += ns;
        paired_ns += change.before && change.after ? ns : 0;
        after_ns += change.after ? change.after->total : 0;
        for (const OperatorChange& shape : change.shapes) new_shapes_ns += shape.before ? 0 : shape.after->total;
    }
    if (comparison.before.operators.empty() || comparison.after.operators.empty()) return std::nullopt;
    if (paired_ns < all_ns / 4) return on_other_kernels(comparison.wholes.front().unit, before, after);
    if (new_shapes_ns <= after_ns / 2) return std::nullopt;
    return fmt::format(
        "The two runs are not the same work: {:.0f}% of the operators' time in B is at input shapes that A does not "
        "have.",
        100 * new_shapes_ns / after_ns);
}

}  // namespace npupipe::actors::comparing
