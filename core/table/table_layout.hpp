// A table's declaration, in the form that its records carry.
#pragma once

#include <npupipe/plugin.h>

#include <span>
#include <vector>

#include "record/batch.hpp"
#include "record/names.hpp"
#include "support/columns.hpp"

namespace npupipe::core {

class TableLayout {
public:
    /// `more` are columns that are known only at run time. They follow the declared ones.
    TableLayout(Names& names, const TableType& type, std::span<const npupipe_column> more);

    std::size_t size() const { return columns_.size(); }

    /// Whether each cell is empty or has the type of its column. The row may lack cells at its end.
    bool fits(std::span<const npupipe_cell> row) const;

    /// Appends a record to a batch of tables. The cells are whole rows, in that batch's arena.
    void write(Batch& tables, std::span<const npupipe_cell> cells) const;

private:
    Name name_;
    const char* help_;
    std::vector<npupipe_column> columns_;
    std::vector<Name> headers_;
};

}  // namespace npupipe::core
