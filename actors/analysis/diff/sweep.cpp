#include "diff/sweep.hpp"

#include <npupipe/errors.hpp>

#include <algorithm>
#include <set>

#include "diff/run.hpp"
#include "support/comparison_words.hpp"

namespace npupipe::actors::comparing {
namespace {

namespace fs = std::filesystem;
using namespace words;

/// What the table variants needs of a run. A sweep can have thousands.
struct VariantOperator {
    std::size_t run;
    std::string name;
    double count;
    double median;
    double total;
};

/// The ends of the paths, with as many folders as it takes to tell them all apart.
std::vector<std::string> variant_names(const std::vector<fs::path>& summaries) {
    std::vector<fs::path> rests;
    for (const fs::path& summary : summaries) {
        const fs::path file = fs::absolute(summary).lexically_normal();
        rests.push_back(file.filename().native().starts_with("summary.json") ? file.parent_path()
                                                                             : fs::path{file}.replace_extension());
    }
    std::vector<std::string> names(rests.size());
    for (bool has_more = true;
         has_more && (names.front().empty() || std::set(names.begin(), names.end()).size() < names.size());) {
        has_more = false;
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (!rests[i].has_filename()) continue;
            names[i] = rests[i].filename().string() + (names[i].empty() ? "" : "/") + names[i];
            rests[i] = rests[i].parent_path();
            has_more = true;
        }
    }
    return names;
}

std::string link_to_report(const fs::path& summary, const fs::path& output) {
    const fs::path folder = summary.parent_path().lexically_normal();
    std::error_code absent;
    const bool has_report =
        fs::exists(folder / (summary.extension() == ".partial" ? "report.html.partial" : "report.html"), absent);
    return has_report && fs::equivalent(folder / "..", output, absent) ? (folder.filename() / "report.html").string()
                                                                       : "";
}

/// A run whose summary has no operators still gets a row, with nothing known of it.
Run read_if_possible(const fs::path& summary) try { return read_run(summary); } catch (const StartError&) {
    return {};
}

/// The cells Unit, Unit Time and Unit Busy.
std::array<npupipe_cell, 3> unit_cells(const Run& run, core::TableBuilder& table) {
    const Breakdown& all = run.measured ? *run.measured : run.estimated;
    const auto longest = std::max_element(all.steps.begin(), all.steps.end(),
                                          [](const Units& a, const Units& b) { return a.ns < b.ns; });
    const bool has_steps = longest != all.steps.end();
    const bool is_call = !has_steps && run.figures.operators.size() == 1;
    const Units& units = has_steps ? *longest : all.run;
    if (units.ns <= 0) return {};
    double busy_ns = units.ns;
    for (const auto& [key, amount] : units.parts)
        busy_ns -= key.grouping == grouping::idle || key.grouping == grouping::between_steps ? amount.ns : 0;
    const double count = is_call ? run.calls() : units.count;
    return {table.own(has_steps ? step_unit(units.kind, true)
                      : is_call ? "call"
                                : "run"),
            core::cell::duration(rounded(units.ns / count)), core::cell::duration(rounded(busy_ns / count))};
}

void add_sweep_run(const Run& run, std::string_view name, std::string_view link, core::TableBuilder& table) {
    const RunFigures& figures = run.figures;
    const auto time = [](std::optional<double> ns) { return ns ? core::cell::duration(rounded(*ns)) : npupipe_cell{}; };
    const bool is_read = !figures.settings.empty();
    const auto count = [&](double value) { return is_read ? core::cell::integer(rounded(value)) : npupipe_cell{}; };
    const auto chip = figures.settings.find("chip");
    double lost = 0;
    for (const auto& [reason, records] : run.lost) lost += records;
    const auto [unit, unit_time, unit_busy] = unit_cells(run, table);
    table.add_row({table.own(name), link.empty() ? npupipe_cell{} : table.own(link),
                   chip == figures.settings.end() ? npupipe_cell{} : table.own(chip->second),
                   count(static_cast<double>(figures.operators.size())), count(run.calls()), time(figures.busy),
                   time(figures.idle), unit, unit_time, unit_busy, count(lost)});
}

}  // namespace

void send_sweep(const std::vector<fs::path>& summaries, const fs::path& output, core::Names& names,
                const std::function<void(core::TableBuilder&)>& send) {
    if (summaries.empty()) return;
    const std::vector<std::string> variants = variant_names(summaries);
    std::vector<std::size_t> order(summaries.size());
    for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
    std::stable_sort(order.begin(), order.end(),
                     [&](auto a, auto b) { return is_before_by_numbers(variants[a], variants[b]); });

    core::TableBuilder runs{names, sweep_runs_table};
    std::vector<VariantOperator> operators;
    std::map<std::string, std::pair<double, std::size_t>> least;  // with how many runs have the operator
    for (const std::size_t i : order) {
        const Run run = read_if_possible(summaries[i]);
        add_sweep_run(run, variants[i], link_to_report(summaries[i], output), runs);
        const std::ptrdiff_t first = std::ssize(operators);
        for (const auto& [name, each] : run.figures.operators) {
            operators.push_back({i, name, each.count, each.median, each.total});
            auto& [median, count] = least.try_emplace(name, each.median, 0).first->second;
            median = std::min(median, each.median);
            ++count;
        }
        std::stable_sort(operators.begin() + first, operators.end(),
                         [](const auto& a, const auto& b) { return a.total > b.total; });
    }
    send(runs);

    core::TableBuilder table{names, variants_table};
    for (const VariantOperator& each : operators) {
        const auto [median, count] = least.at(each.name);
        table.add_row({table.own(variants[each.run]), table.own(each.name), core::cell::integer(rounded(each.count)),
                       core::cell::duration(rounded(each.median)), core::cell::duration(rounded(each.total)),
                       count > 1 && median > 0 ? core::cell::real(each.median / median) : npupipe_cell{}});
    }
    send(table);
}

}  // namespace npupipe::actors::comparing
