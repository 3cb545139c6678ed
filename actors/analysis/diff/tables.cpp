#include "diff/tables.hpp"

#include "support/comparison_words.hpp"

namespace npupipe::actors::comparing {
namespace {

using namespace words;

/// One table's rows for one pair of runs.
class PairRows {
public:
    PairRows(core::Names& names, const TableType& type, const Comparison& comparison)
        : table{names, type}, pair_{comparison.name} {}

    npupipe_cell text(std::string_view value) { return value.empty() ? npupipe_cell{} : table.own(value); }
    npupipe_cell yes_if(bool holds) { return text(holds ? "YES" : ""); }
    void add(std::vector<npupipe_cell> cells) {
        cells.insert(cells.begin(), text(pair_));
        table.add_row(cells);
    }

    core::TableBuilder table;

private:
    std::string_view pair_;
};

npupipe_cell time_cell(std::optional<double> ns) { return ns ? core::cell::duration(rounded(*ns)) : npupipe_cell{}; }
npupipe_cell real_cell(std::optional<double> value) { return value ? core::cell::real(*value) : npupipe_cell{}; }
npupipe_cell count_cell(double count) { return core::cell::integer(rounded(count)); }

void add_notes(const Comparison& comparison, PairRows& rows) {
    const auto add = [&](const char* kind, const std::string& sentence) {
        rows.add({rows.text(kind), rows.text(sentence)});
    };
    for (const WholeChange& each : comparison.wholes) add("headline", each.sentence);
    if (comparison.fail_over && comparison.passed())
        add("passed", fmt::format("The gate at {}% passes.", *comparison.fail_over));
    for (const auto* sentences : {&comparison.failures, &comparison.errors}) {
        for (const std::string& sentence : *sentences) add("failed", sentence);
    }
    for (const std::string& note : comparison.notes) {
        if (std::count(comparison.failures.begin(), comparison.failures.end(), note) == 0)
            add(note.starts_with("Set apart") ? "set_apart" : "note", note);
    }
    for (const std::string& warning : comparison.warnings) add("warning", warning);
}

void add_runs(const Comparison& comparison, PairRows& rows) {
    for (const RunFigures* run : {&comparison.before, &comparison.after}) {
        const auto chip = run->settings.find("chip");
        rows.add({rows.text(run == &comparison.before ? "A" : "B"), rows.text(run->path),
                  rows.text(chip == run->settings.end() ? "" : chip->second), time_cell(run->busy),
                  time_cell(run->idle)});
    }
}

void add_wholes(const Comparison& comparison, PairRows& rows) {
    for (const WholeChange& each : comparison.wholes) {
        rows.add({rows.text(each.unit), count_cell(each.count_before), count_cell(each.count_after),
                  time_cell(each.before), time_cell(each.after), time_cell(each.after - each.before),
                  real_cell(each.percent), rows.text(each.outcome), rows.yes_if(each.is_regression)});
    }
}

template <std::vector<PartChange> WholeChange::*List>
void add_parts(const Comparison& comparison, PairRows& rows) {
    for (const WholeChange& each : comparison.wholes) {
        for (const PartChange& part : each.*List) {
            rows.add({rows.text(each.unit), rows.text(part.kind), rows.text(part.name), time_cell(part.before),
                      time_cell(part.after), time_cell(part.change())});
        }
    }
}

void add_operator(const OperatorChange& change, PairRows& rows) {
    const auto count = [](const auto& side) { return side ? count_cell(side->count) : npupipe_cell{}; };
    const auto median = [](const auto& side) { return side ? time_cell(side->median) : npupipe_cell{}; };
    rows.add({rows.text(name_of_operator(change)), rows.text(change.input_shapes),
              rows.text(spell_outcome(change.outcome)), rows.yes_if(change.is_regression), count(change.before),
              count(change.after), median(change.before), median(change.after), real_cell(change.percent),
              time_cell(change.impact)});
}

void add_operators(const Comparison& comparison, PairRows& rows) {
    for (const OperatorChange& change : comparison.changes) {
        add_operator(change, rows);
        if (change.shapes.size() < 2) continue;
        for (const OperatorChange& shape : change.shapes) add_operator(shape, rows);
    }
}

void add_memory(const Comparison& comparison, PairRows& rows) {
    for (const MemoryChange& peak : comparison.memory) {
        rows.add({rows.text(peak.component), real_cell(peak.allocated_before), real_cell(peak.allocated_after),
                  real_cell(peak.reserved_before), real_cell(peak.reserved_after)});
    }
}

}  // namespace

void send_tables(const Comparison& comparison, core::Names& names,
                 const std::function<void(core::TableBuilder&)>& send) {
    constexpr std::array fillers{
        &add_notes,     &add_runs,  &add_wholes, &add_parts<&WholeChange::parts>, &add_parts<&WholeChange::groups>,
        &add_operators, &add_memory};
    static_assert(fillers.size() == diff_tables.size());
    for (std::size_t i = 0; i < fillers.size(); ++i) {
        PairRows rows{names, diff_tables[i], comparison};
        fillers[i](comparison, rows);
        send(rows.table);
    }
}

}  // namespace npupipe::actors::comparing
