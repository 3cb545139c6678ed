// A value in a row of numbers.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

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

}  // namespace npupipe::sqlite
