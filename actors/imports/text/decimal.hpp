// Reads decimal numbers exactly. A time in microseconds since the epoch has more digits than a double holds.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

namespace npupipe::imports {

inline constexpr std::array<std::uint64_t, 20> powers_of_ten = [] {
    std::array<std::uint64_t, 20> powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
}();

/// The number digits × 10^exponent. It keeps the first 19 digits of its text.
struct Decimal {
    std::uint64_t digits = 0;
    int exponent = 0;
    bool is_negative = false;

    /// The number × 10^power, rounded. Nothing if that does not fit.
    std::optional<std::int64_t> scaled(int power) const {
        const int shift = exponent + power;
        std::uint64_t value = digits;
        if (value == 0 || shift < -19) return 0;
        if (shift < 0) {
            const std::uint64_t unit = powers_of_ten[-shift];
            value = (value + unit / 2) / unit;
        } else if (shift > 18 || __builtin_mul_overflow(value, powers_of_ten[shift], &value)) {
            return std::nullopt;
        }
        if (value > INT64_MAX) return std::nullopt;
        return is_negative ? -static_cast<std::int64_t>(value) : static_cast<std::int64_t>(value);
    }

    double real() const {
        const auto whole = static_cast<double>(digits);
        const bool is_usual = exponent <= 0 && exponent >= -18;
        const double value = is_usual ? whole / static_cast<double>(static_cast<std::int64_t>(powers_of_ten[-exponent]))
                                      : whole * std::pow(10.0, exponent);
        return is_negative ? -value : value;
    }
};

/// Reads such text as "-12", "9.980" or "1.69512E+15". Nothing unless the whole text is a number.
std::optional<Decimal> read_any_decimal(std::string_view text);

/// Reads up to 19 digits with at most one point among them, as nearly all numbers of a profile are. Returns false for
/// any other text. It is inline and returns no optional, so that the number stays in registers.
inline bool read_plain_decimal(std::string_view text, Decimal& number) {
    const char* next = text.data();
    const char* const end = next + text.size();
    std::uint64_t digits = 0;
    const auto take = [&] {
        for (; next != end && *next >= '0' && *next <= '9'; ++next) digits = digits * 10 + (*next - '0');
    };
    take();
    const std::ptrdiff_t whole = next - text.data();
    if (next != end && *next == '.') ++next;
    const char* const fraction = next;
    take();
    number = {digits, static_cast<int>(fraction - next)};
    return next == end && whole > 0 && whole + (next - fraction) <= 19;
}

inline std::optional<Decimal> read_decimal(std::string_view text) {
    Decimal number;
    return read_plain_decimal(text, number) ? number : read_any_decimal(text);
}

/// What a number's text shows to be its decimal mark.
enum class DecimalMark : std::uint8_t {
    none,  ///< it has neither points nor commas
    point,
    comma,
    either,  ///< its one mark could also separate thousands, as in "1,234"
};
DecimalMark decimal_mark_of(std::string_view text);

/// Reads a number as a spreadsheet may have written it: "1,5", "1 892,92" or "1,892.92". Where the text allows two
/// readings, `usual` is the decimal mark. If that is `none`, the text's own mark is; if it is `either`, nothing is
/// read.
std::optional<Decimal> read_spreadsheet_decimal(std::string_view text, DecimalMark usual);

}  // namespace npupipe::imports
