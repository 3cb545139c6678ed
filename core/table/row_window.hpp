// A table that has a row for each of some records, and goes out as it grows.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "record/selection.hpp"
#include "table/table_builder.hpp"

namespace npupipe::actors {

class Row {
public:
    /// Rows are sorted by these. Most tables' groups are devices.
    explicit Row(std::int64_t time_ns, std::uint32_t group = 0) : subject_{time_ns}, group_{group} {
        cells_.reserve(usual_cells);
    }

    Row& operator<<(npupipe_cell cell) {
        cells_.push_back(cell);
        return *this;
    }
    /// For text that is too varied to be interned.
    Row& operator<<(std::string_view text) {
        texts_.append(text);
        text_ends_.push_back(texts_.size());
        return *this << npupipe_cell{NPUPIPE_CELL_TEXT};
    }

private:
    friend class RowWindow;
    static constexpr std::size_t usual_cells = 16;

    RowSubject subject_;
    std::uint32_t group_;
    std::vector<npupipe_cell> cells_;
    // Of the text cells whose text is null, one after another.
    std::string texts_;
    std::vector<std::size_t> text_ends_;
};

/// A table that never fills the window comes by group and then by time, as the vendor's do. A longer one comes by
/// time, but for rows that are over half a window late.
class RowWindow {
public:
    static constexpr std::size_t max_rows = 2048;

    /// `more` are columns that are known only at run time. They follow the declared ones.
    RowWindow(core::Names& names, const TableType& type, std::span<const npupipe_column> more = {})
        : layout_{names, type, more} {}

    /// Cells that it lacks at its end are empty.
    void add(Row row) { rows_.push_back(std::move(row)); }
    /// For a table that is made ahead of the filter: adds an empty row, which has the memory of one that was written.
    Row& add(const RowSubject& subject);

    /// Appends the older rows if the window is full, or all that are left. `subjects` gets one for each row.
    void write(core::Batch& tables, bool is_last, core::Batch* subjects = nullptr);

private:
    core::TableLayout layout_;
    std::vector<Row> rows_;
    std::vector<Row> written_;  ///< by the last call of `write`
    bool was_full_ = false;
};

}  // namespace npupipe::actors
