// Inserts rows of numbers into one table, many with each statement.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "sqlite/database.hpp"

namespace npupipe::sqlite {

/// An integer or a real. As in the vendor's database, an unsigned one of 2^63 or more comes out negative.
struct Number {
    Number(std::integral auto integer) : bits{static_cast<std::int64_t>(integer)} {}
    Number(double real) : bits{std::bit_cast<std::int64_t>(real)}, is_real{true} {}

    friend bool operator==(const Number&, const Number&) = default;

    std::int64_t bits;
    bool is_real = false;
};

class Rows {
public:
    /// `row` is a row's SQL, with a ? for each number, as in "(?, NULL, ?)".
    Rows(Database& database, const std::string& table, const std::string& row);

    /// Takes a number for each ?.
    void add(std::initializer_list<Number> row) {
        for (const Number number : row) waiting_[used_++] = number;
        if (used_ == waiting_.size()) insert_all();
    }

    /// Inserts the rows that still wait.
    void flush();

private:
    void insert_all();

    std::size_t width_;
    Statement one_;
    Statement many_;
    std::vector<Number> waiting_;
    std::vector<Number> bound_;  ///< to `many_`, once it has run
    std::size_t used_ = 0;
};

}  // namespace npupipe::sqlite
