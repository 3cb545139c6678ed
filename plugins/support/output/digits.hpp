// Writers of numbers, three digits at a time from a table.
//
// Each takes where to write and returns the end of what it wrote. They store whole words, so they may scribble past
// that end, but never further than `max_integer` or `max_real` from their start.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace npupipe::output {

/// Room for any integer, duration or instant.
inline constexpr std::size_t max_integer = 32;
/// Room for any double, written without an exponent.
inline constexpr std::size_t max_real = 320;

/// For each number below 1000, its three digits and then how many of them are leading zeros. The spare entry lets
/// four bytes be read from any digit.
inline constexpr auto digit_groups = [] {
    std::array<char, std::size_t{4} * 1001> table{};
    for (std::size_t n = 0; n < 1000; ++n) {
        table[4 * n] = static_cast<char>('0' + n / 100);
        table[4 * n + 1] = static_cast<char>('0' + n / 10 % 10);
        table[4 * n + 2] = static_cast<char>('0' + n % 10);
        table[4 * n + 3] = static_cast<char>(n < 10 ? 2 : n < 100 ? 1 : 0);
    }
    return table;
}();

inline char* write(char* out, std::string_view text) {
    std::memcpy(out, text.data(), text.size());
    return out + text.size();
}

/// Exactly three digits.
inline char* write_group(char* out, std::uint64_t below_1000) {
    std::memcpy(out, &digit_groups[4 * below_1000], 4);
    return out + 3;
}

inline char* write_leading_group(char* out, std::uint64_t below_1000) {
    const std::size_t zeros = static_cast<unsigned char>(digit_groups[4 * below_1000 + 3]);
    std::memcpy(out, &digit_groups[4 * below_1000 + zeros], 4);
    return out + (3 - zeros);
}

char* write_million_or_more(char* out, std::uint64_t value);

inline char* write_unsigned(char* out, std::uint64_t value) {
    if (value < 1000) return write_leading_group(out, value);
    if (value >= 1'000'000) return write_million_or_more(out, value);
    const auto small = static_cast<std::uint32_t>(value);
    return write_group(write_leading_group(out, small / 1000), small % 1000);
}

/// Writes '-' if need be, and returns the magnitude.
inline std::uint64_t write_sign(char*& out, std::int64_t value) {
    if (value >= 0) return value;
    *out++ = '-';
    return 0 - static_cast<std::uint64_t>(value);
}

inline char* write_signed(char* out, std::int64_t value) {
    const std::uint64_t magnitude = write_sign(out, value);
    return write_unsigned(out, magnitude);
}

/// value / 1000 with three decimals, so ns come out as microseconds.
inline char* write_thousandths(char* out, std::int64_t value) {
    const std::uint64_t magnitude = write_sign(out, value);
    out = write_unsigned(out, magnitude / 1000);
    *out++ = '.';
    return write_group(out, magnitude % 1000);
}

/// What printf's "%.*f" writes for a finite value, except that zero has no sign.
char* write_fixed(char* out, double value, int decimals);

/// The same as write_fixed with three decimals, many times sooner.
inline char* write_three_decimals(char* out, double value) {
    const double scaled = value * 1000;
    if (!(scaled >= 0 && scaled < 0x1p51)) return write_fixed(out, value, 3);
    auto thousandths = static_cast<std::int64_t>(scaled);
    const double fraction = scaled - static_cast<double>(thousandths);
    // Halves are doubles here, so the product's rounding may have reached one but cannot have crossed it.
    if (fraction == 0.5) return write_fixed(out, value, 3);
    thousandths += fraction > 0.5 ? 1 : 0;
    return write_thousandths(out, thousandths);
}

/// Takes the end of a number with three decimals, and leaves one at least: 784.8, 100.0.
inline char* keep_one_decimal(char* end) {
    const bool last = end[-1] == '0';
    const bool last_two = last && end[-2] == '0';
    return end - static_cast<int>(last) - static_cast<int>(last_two);
}

/// Drops the zeros at the end of a number, and a point that is then last: 784.8, 100.
inline char* drop_zero_decimals(char* end) {
    end = keep_one_decimal(end);
    return end[-1] == '0' ? end - 2 : end;
}

/// Writes timestamps. It remembers the digits down to the millisecond, which neighbouring records share.
class InstantWriter {
public:
    char* microseconds(char* out, std::int64_t ns) {
        if (ns < ns_per_ms) return write_thousandths(out, ns);
        const std::uint32_t rest = write_milliseconds(out, ns);
        out = write_group(out, rest / 1000);
        *out++ = '.';
        return write_group(out, rest % 1000);
    }

    char* nanoseconds(char* out, std::int64_t ns) {
        if (ns < ns_per_ms) return write_signed(out, ns);
        const std::uint32_t rest = write_milliseconds(out, ns);
        return write_group(write_group(out, rest / 1000), rest % 1000);
    }

private:
    static constexpr std::int64_t ns_per_ms = 1'000'000;

    /// Returns the ns that are left.
    std::uint32_t write_milliseconds(char*& out, std::int64_t ns) {
        if (static_cast<std::uint64_t>(ns - millisecond_ns_) >= ns_per_ms) remember(ns / ns_per_ms);
        const auto rest = static_cast<std::uint32_t>(ns - millisecond_ns_);
        std::memcpy(out, digits_.data(), digits_.size());
        out += size_;
        return rest;
    }

    void remember(std::int64_t milliseconds);

    std::int64_t millisecond_ns_ = 0;
    std::array<char, 16> digits_{};  ///< 13 at most
    std::size_t size_ = 0;
};

}  // namespace npupipe::output
