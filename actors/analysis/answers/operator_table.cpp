#include "answers/operator_table.hpp"

#include <cmath>

#include "knowledge/operators.hpp"

namespace npupipe::actors {
namespace {

namespace cell = core::cell;

npupipe_cell real(std::optional<double> value, double scale = 1) {
    return value ? cell::real(*value * scale) : npupipe_cell{};
}

npupipe_cell word_or_nothing(core::Names& names, std::string_view text) {
    return text.empty() ? npupipe_cell{} : cell::text(names.intern(text));
}

npupipe_cell flops_per_byte(const WorkSums& work) {
    const std::optional<double> flops = work.flops.per_ns();
    const double bytes = work.bytes.per_ns().value_or(0);
    return flops && bytes > 0 ? cell::real(*flops / bytes) : npupipe_cell{};
}

TableType type_of(By by) {
    if (by == By::name) return operators_table;
    if (by == By::type) return operator_types_table;
    return operator_shapes_table;
}

/// How far from the middle the median of another such run may rank: three standard deviations, and at least a tenth.
double median_margin(std::int64_t count) { return std::max(0.1, 1.5 / std::sqrt(static_cast<double>(count))); }

npupipe_cell cycles_of(const CounterSums& sums) {
    if (sums.runs == 0) return {};
    const double each = (sums.cube.cycles + sums.vector.cycles) / static_cast<double>(sums.runs);
    return cell::integer(std::llround(std::min(each, 0x1p62)));
}

}  // namespace

std::optional<Verdict> verdict_of(const OperatorTotals& totals, const PipeCounters& counters) {
    if (!counters.is_complete() || totals.is_mostly(totals.ai_cpu_ns) || waits_for_ranks(totals.kind()))
        return std::nullopt;
    return judge(counters.ratios(totals.counters.get()), totals.median());
}

core::TableBuilder operator_table(core::Names& names, By by, std::span<const OperatorTotals* const> rows,
                                  const OperatorBasis& basis) {
    const PipeCounters& counters = basis.counters;
    core::TableBuilder table{names, type_of(by)};
    std::vector<npupipe_cell> cells;
    for (const OperatorTotals* totals : rows) {
        const OperatorTotals& row = *totals;
        if (by == By::type && row.type == nullptr) continue;
        cells = {cell::integer(row.device)};
        if (by != By::type) cells.push_back(cell::text(row.name));
        cells.push_back(cell::text(row.type));
        if (by == By::shape) cells.push_back(table.own(row.shapes));

        const Durations& durations = row.durations;
        const WorkSums& work = row.work.get();
        const double margin = median_margin(durations.count);
        const std::optional<Verdict> verdict = verdict_of(row, counters);
        cells.insert(cells.end(),
                     {cell::integer(durations.count), cell::duration(durations.total_ns),
                      cell::duration(durations.total_ns / durations.count),
                      cell::real(durations.percent_of({.total_ns = basis.devices_ns.at(row.device)})),
                      basis.has_timeline ? cell::duration(row.alone_ns) : npupipe_cell{}, cell::duration(row.median()),
                      cell::duration(row.quantile(0.99)), cell::duration(row.quantile(0.5 - margin)),
                      cell::duration(row.quantile(0.5 + margin)), cell::duration(row.quantile(0.25)),
                      cell::duration(row.quantile(0.75)),
                      cell::text(verdict ? names.intern(name_of(*verdict)) : nullptr), cycles_of(row.counters.get())});
        for (const std::optional<double> ratio : counters.ratios(row.counters.get())) cells.push_back(real(ratio));
        cells.insert(cells.end(),
                     {real(row.counters.get().imbalance()), real(work.bytes.per_ns()), real(work.flops.per_ns(), 1e-3),
                      cell::duration(durations.most_ns),
                      basis.has_timeline ? cell::duration(row.busy(by)) : npupipe_cell{}, cell::integer(row.tasks)});
        const std::string reason = verdict ? explain_verdict(counters.ratios(row.counters.get()), row.median()) : "";
        cells.insert(cells.end(), {real(work.percent()), word_or_nothing(names, work.limit()), flops_per_byte(work),
                                   word_or_nothing(names, work.bounds()),
                                   word_or_nothing(names, work.note(basis.rooflines.at(row.device).peak)),
                                   reason.empty() ? npupipe_cell{} : table.own(reason)});
        table.add_row(cells);
    }
    return table;
}

core::TableBuilder table_of_peaks(core::Names& names, const Rooflines& rooflines) {
    core::TableBuilder table{names, peaks_table};
    for (const auto& [id, roofline] : rooflines) {
        const Peak& peak = roofline.peak;
        if (peak.source.empty()) continue;
        table.add_row({cell::integer(id), word_or_nothing(names, peak.chips), real(peak.flops_per_ns, 1e-3),
                       real(peak.bytes_per_ns), table.own(peak.source)});
    }
    return table;
}

}  // namespace npupipe::actors
