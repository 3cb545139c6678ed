// Inserts rows of numbers into one table, many with each statement, or in bulk.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sqlite/bulk_table.hpp"
#include "support/spool.hpp"

namespace npupipe::sqlite {

/// Such as "(?, ?, ?)".
std::string placeholders(std::size_t count);

class Rows {
public:
    /// `row` is a row's SQL, with a ? for each number, as in "(?, NULL, ?)".
    Rows(Database& database, const std::string& table, const std::string& row);
    /// For rows of so many numbers.
    Rows(Database& database, const std::string& table, std::size_t width)
        : Rows{database, table, placeholders(width)} {}
    /// Until the first `flush`, the rows go to a BulkTable. See there what the table must be like.
    Rows(Database& database, const std::string& table, std::size_t width, BulkColumns columns);

    /// Takes a number for each ?. Any more are left out, since they are of columns that a later release added.
    void add(std::span<const Number> row) {
        if (bulk_) return add_in_bulk(row.first(width_));
        std::copy_n(row.begin(), width_, waiting_.begin() + static_cast<std::ptrdiff_t>(used_));
        used_ += width_;
        if (used_ == waiting_.size()) insert_all();
    }
    void add(std::initializer_list<Number> row) { add(std::span{row}); }

    /// What to give for the INTEGER PRIMARY KEY of the next row, if all rows come by this object. NULL stands for one
    /// more than the largest, and spares SQLite a search for the row's place.
    Number key(std::int64_t id) {
        const bool follows = largest_key_ && id > *largest_key_ && id - 1 == *largest_key_;
        largest_key_ = std::max(id, largest_key_.value_or(id));
        return follows && !bulk_ ? Number{} : Number{id};
    }

    /// Inserts the rows that still wait.
    void flush();

private:
    struct Bulk {
        Bulk(Database& database, const std::string& name, BulkColumns columns)
            : table{database, name, columns}, refused{database.path().parent_path()} {}

        BulkTable table;
        Spool<Number> refused;  ///< the rows whose keys are out of order
    };

    void insert_all();
    void add_in_bulk(std::span<const Number> row) {
        if (!bulk_->table.add(row)) hold_back(row);
    }
    void hold_back(std::span<const Number> row);
    void end_bulk();

    std::size_t width_;
    Statement one_;
    Statement many_;
    std::vector<Number> waiting_;
    std::vector<Number> bound_;  ///< to `many_`
    std::optional<std::int64_t> largest_key_;
    std::size_t used_ = 0;
    std::unique_ptr<Bulk> bulk_;
};

}  // namespace npupipe::sqlite
