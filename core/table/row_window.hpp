// A table that has a row for each of some records, and goes out as it grows.
#pragma once

#include <cassert>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "record/selection.hpp"
#include "table/table_builder.hpp"

namespace npupipe::actors {

/// Takes the cells of one row of a RowWindow, until the next is added. Those that it does not get are empty.
class Row {
public:
    Row& operator<<(npupipe_cell cell) {
        assert(next_ != end_);
        *next_++ = cell;
        return *this;
    }
    /// For text that is too varied to be interned.
    Row& operator<<(std::string_view text);

private:
    friend class RowWindow;

    /// Stands for a text of the row's own. Its `integer` is the text's size.
    static constexpr std::uint32_t own_text = UINT32_MAX;

    npupipe_cell* next_ = nullptr;
    npupipe_cell* end_ = nullptr;
    std::string* texts_ = nullptr;  ///< the row's own, one after another
    bool has_texts_ = false;
};

/// A table that never fills the window comes by group and then by time, as the vendor's do. A longer one comes by
/// time, but for rows that are over half a window late.
class RowWindow {
public:
    static constexpr std::size_t max_rows = 2048;

    /// `more` are columns that are known only at run time. They follow the declared ones.
    RowWindow(core::Names& names, const TableType& type, std::span<const npupipe_column> more = {})
        : layout_{names, type, more} {}

    /// Adds an empty row. Most tables' groups are devices.
    Row& add(std::int64_t time_ns, std::uint32_t group = 0) { return add(RowSubject{time_ns}, group); }
    /// For a table that is made ahead of the filter.
    Row& add(const RowSubject& subject, std::uint32_t group = 0);

    /// Appends the older rows if the window is full, or all that are left. `subjects` gets one for each row.
    void write(core::Batch& tables, bool is_last, core::Batch* subjects = nullptr) {
        if (is_last || held_.size() >= max_rows) write_oldest(tables, is_last, subjects);
    }

private:
    struct Held {
        RowSubject subject;
        std::uint32_t group;
        std::uint32_t slot;
    };

    void write_oldest(core::Batch& tables, bool is_last, core::Batch* subjects);
    void copy_cells(std::size_t slot, std::span<npupipe_cell> row, core::Arena& arena) const;

    core::TableLayout layout_;
    std::vector<Held> held_;
    // Each row has a slot in both of these.
    std::vector<npupipe_cell> cells_;
    std::vector<std::string> texts_;
    std::vector<std::uint32_t> free_slots_;
    Row latest_;
    bool was_full_ = false;
};

}  // namespace npupipe::actors
