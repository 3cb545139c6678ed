// Inserts rows of numbers into one table, many with each statement.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sqlite/database.hpp"

namespace npupipe::sqlite {

/// An integer, a real or NULL. As in the vendor's database, an unsigned one of 2^63 or more comes out negative.
struct Number {
    enum class Type : std::uint8_t { null, integer, real };

    Number() = default;
    Number(std::integral auto integer) : bits{static_cast<std::int64_t>(integer)}, type{Type::integer} {}
    Number(double real) : bits{std::bit_cast<std::int64_t>(real)}, type{Type::real} {}

    friend bool operator==(const Number&, const Number&) = default;

    std::int64_t bits = 0;
    Type type = Type::null;
};

/// Such as "(?, ?, ?)".
std::string placeholders(std::size_t count);

class BulkTable;

class Rows {
public:
    /// `row` is a row's SQL, with a ? for each number, as in "(?, NULL, ?)".
    Rows(Database& database, const std::string& table, const std::string& row);
    /// For rows of so many numbers.
    Rows(Database& database, const std::string& table, std::size_t width)
        : Rows{database, table, placeholders(width)} {}

    /// Takes a number for each ?. Any more are left out, since they are of columns that a later release added.
    void add(std::span<const Number> row) {
        if (bulk_ != nullptr) return divert(row);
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
        return follows ? Number{} : Number{id};
    }

    /// All its rows then go there. Each must have a ? for every column.
    void divert_to(BulkTable& table) { bulk_ = &table; }

    /// Inserts the rows that still wait.
    void flush();

private:
    void insert_all();
    void divert(std::span<const Number> row);

    std::size_t width_;
    Statement one_;
    Statement many_;
    std::vector<Number> waiting_;
    std::vector<Number> bound_;  ///< to `many_`
    std::optional<std::int64_t> largest_key_;
    std::size_t used_ = 0;
    BulkTable* bulk_ = nullptr;
};

}  // namespace npupipe::sqlite
