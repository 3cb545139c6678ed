#include "text/decimal.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "support/parsing.hpp"

namespace npupipe::imports {
namespace {

constexpr std::size_t max_number_bytes = 400;

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Adds the digits that follow to a number. Returns where they end.
const char* take_digits(const char* next, const char* end, bool is_fraction, Decimal& number) {
    const char* const first = next;
    std::uint64_t digits = number.digits;
    for (; next != end && is_digit(*next) && digits < powers_of_ten[18]; ++next) digits = digits * 10 + (*next - '0');
    number.digits = digits;
    if (is_fraction) number.exponent -= static_cast<int>(next - first);
    for (; next != end && is_digit(*next); ++next) number.exponent += is_fraction ? 0 : 1;
    return next;
}

/// Whether exactly three digits follow.
bool starts_with_group(std::string_view text) {
    return std::find_if_not(text.begin(), text.end(), is_digit) - text.begin() == 3;
}

}  // namespace

[[gnu::noinline]] std::optional<Decimal> read_any_decimal(std::string_view text) {
    if (text.empty() || text.size() > max_number_bytes) return std::nullopt;
    Decimal number{.is_negative = text.front() == '-'};
    const char* const end = text.data() + text.size();
    const char* const first = text.data() + (number.is_negative || text.front() == '+' ? 1 : 0);
    const char* next = take_digits(first, end, false, number);
    const bool has_point = next != end && *next == '.';
    if (has_point) next = take_digits(next + 1, end, true, number);
    if (next - first == (has_point ? 1 : 0)) return std::nullopt;
    if (next == end) return number;

    if (*next != 'e' && *next != 'E') return std::nullopt;
    std::string_view rest{next + 1, end};
    if (rest.starts_with('+')) rest.remove_prefix(1);
    const std::optional<std::int16_t> exponent = text::number<std::int16_t>(rest);
    if (!exponent) return std::nullopt;
    number.exponent += *exponent;
    return number;
}

DecimalMark decimal_mark_of(std::string_view text) {
    const auto is_mark = [](char letter) { return letter == '.' || letter == ','; };
    const auto last = std::find_if(text.rbegin(), text.rend(), is_mark);
    if (last == text.rend()) return DecimalMark::none;
    const std::string_view before = text.substr(0, text.rend() - last - 1);
    const DecimalMark own = *last == '.' ? DecimalMark::point : DecimalMark::comma;
    const DecimalMark other = *last == '.' ? DecimalMark::comma : DecimalMark::point;
    if (std::find(before.begin(), before.end(), *last) != before.end()) return other;
    const std::string_view after = text.substr(before.size() + 1);
    const bool could_group =
        !before.empty() && before.size() <= 3 && before.front() != '0' && after.size() == 3 && starts_with_group(after);
    return could_group ? DecimalMark::either : own;
}

[[gnu::noinline]] std::optional<Decimal> read_spreadsheet_decimal(std::string_view text, DecimalMark usual) {
    DecimalMark mark = decimal_mark_of(text);
    if (mark == DecimalMark::either) {
        if (usual == DecimalMark::either) return std::nullopt;
        const DecimalMark own = text.find(',') == std::string_view::npos ? DecimalMark::point : DecimalMark::comma;
        mark = usual == DecimalMark::none ? own : usual;
    }
    const char decimal = mark == DecimalMark::comma ? ',' : '.';
    // The last four are a space that does not break, its narrow form, a thin space and a curly apostrophe.
    constexpr std::array<std::string_view, 8> separators{
        ".", ",", " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99"};
    std::string plain;
    while (!text.empty()) {
        const auto* separator = std::find_if(separators.begin(), separators.end(),
                                             [&](std::string_view each) { return text.starts_with(each); });
        if (text.front() == decimal || separator == separators.end()) {
            plain += text.front() == decimal ? '.' : text.front();
            text.remove_prefix(1);
            continue;
        }
        text.remove_prefix(separator->size());
        if (plain.empty() || !starts_with_group(text)) return std::nullopt;
    }
    return read_decimal(plain);
}

}  // namespace npupipe::imports
