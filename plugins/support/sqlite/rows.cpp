#include "sqlite/rows.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace npupipe::sqlite {
namespace {

/// Fewer are slower, and more gain next to nothing.
constexpr std::size_t rows_at_once = 64;

std::string insert_of(const std::string& table, const std::string& row, std::size_t count) {
    // The default, OR ABORT, would keep a journal for each statement in order to undo it.
    std::string sql = "INSERT OR FAIL INTO " + table + " VALUES " + row;
    for (std::size_t i = 1; i < count; ++i) sql += ',' + row;
    return sql;
}

void bind(Statement& statement, std::size_t index, Number number) {
    const int parameter = static_cast<int>(index) + 1;
    switch (number.type) {
        case Number::Type::null:
            return statement.bind_null(parameter);
        case Number::Type::integer:
            return statement.bind(parameter, number.bits);
        case Number::Type::real:
            return statement.bind(parameter, std::bit_cast<double>(number.bits));
    }
}

}  // namespace

std::string placeholders(std::size_t count) {
    std::string row = "(?";
    for (std::size_t i = 1; i < count; ++i) row += ", ?";
    return row + ')';
}

Rows::Rows(Database& database, const std::string& table, const std::string& row)
    : width_{static_cast<std::size_t>(std::count(row.begin(), row.end(), '?'))},
      one_{database, insert_of(table, row, 1)},
      many_{database, insert_of(table, row, rows_at_once)},
      waiting_(width_ * rows_at_once),
      bound_(waiting_.size()) {}

Rows::Rows(Database& database, const std::string& table, std::size_t width, BulkColumns columns)
    : Rows{database, table, width} {
    bulk_ = std::make_unique<Bulk>(database, table, columns);
}

void Rows::insert_all() {
    // Most columns seldom change, and a comparison costs far less than a binding.
    for (std::size_t i = 0; i < waiting_.size(); ++i) {
        if (waiting_[i] != bound_[i]) bind(many_, i, waiting_[i]);
    }
    many_.run();
    bound_.swap(waiting_);
    used_ = 0;
}

void Rows::hold_back(std::span<const Number> row) {
    for (const Number number : row) bulk_->refused.add(number);
}

void Rows::end_bulk() {
    const std::unique_ptr<Bulk> bulk = std::move(bulk_);
    bulk->table.append_to_database();
    bulk->refused.for_each([this](Number number) {
        waiting_[used_++] = number;
        if (used_ == waiting_.size()) insert_all();
    });
}

void Rows::flush() {
    if (bulk_) end_bulk();
    for (std::size_t first = 0; first < used_; first += width_) {
        for (std::size_t i = 0; i < width_; ++i) bind(one_, i, waiting_[first + i]);
        one_.run();
    }
    used_ = 0;
}

}  // namespace npupipe::sqlite
