// The tables of the sampled series: a row for each sample, and the summaries.
#include <cmath>
#include <deque>

#include "host/analysis.hpp"
#include "sampling/series_summaries.hpp"
#include "sampling/series_tables.hpp"

namespace npupipe::actors {
namespace {

class Sampling final : public Analysis {
public:
    explicit Sampling(AnalysisContext& context) : context_{context} {
        for (const SeriesTable& table : series_tables) tables_.emplace_back(context.names, table.type);
    }

    void on_records(core::Batch& batch) override {
        for (const SeriesSample& sample : records_of<SeriesSample>(batch)) {
            if (sample.at.is_hidden) continue;
            totals_.add(sample);
            if (sample.is_listed) add_row(sample);
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        for (core::TableBuilder& table : tables_) {
            if (is_last || table.row_count() >= RowWindow::max_rows) table.move_to(tables, is_last);
        }
        if (is_last) write_series_summaries(totals_, context_, tables);
    }

private:
    static npupipe_cell key_cell(const SeriesSample& sample, const npupipe_column& column, bool is_first) {
        if (column.type == NPUPIPE_CELL_INSTANT) return cell::instant(sample.at.time_ns);
        if (column.type == NPUPIPE_CELL_TEXT) return cell::text(sample.label);
        return cell::integer(is_first ? sample.at.device : sample.part);
    }

    static npupipe_cell value_cell(double value, const npupipe_column& column) {
        if (std::isnan(value)) return {};
        if (column.type == NPUPIPE_CELL_REAL) return cell::real(value);
        return value < 0x1p63 ? cell::integer(static_cast<std::int64_t>(value)) : npupipe_cell{};
    }

    void add_row(const SeriesSample& sample) {
        const SeriesTable& table = table_of(sample.series);
        const std::size_t first_value = table.first_value();
        row_.clear();
        for (const npupipe_column& column : table.type.columns) {
            const std::size_t place = row_.size();
            row_.push_back(place < first_value ? key_cell(sample, column, place == 0)
                                               : value_cell(sample.values[place - first_value], column));
        }
        tables_[static_cast<std::size_t>(sample.series)].add_row(row_);
    }

    AnalysisContext& context_;
    std::deque<core::TableBuilder> tables_;
    std::vector<npupipe_cell> row_;
    SeriesTotals totals_;
};

}  // namespace

AnalysisType sampling_analysis() {
    std::vector<TableType> tables = series_summary_tables();
    for (const SeriesTable& table : series_tables) tables.push_back(table.type);
    return {.name = "sampling",
            .tables = std::move(tables),
            .needs = need::records,
            .make = make_analysis<Sampling>,
            .is_vendors = true};
}

}  // namespace npupipe::actors
