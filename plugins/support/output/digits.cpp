#include "output/digits.hpp"

#include <algorithm>
#include <charconv>

namespace npupipe::output {

char* write_million_or_more(char* out, std::uint64_t value) {
    std::array<std::uint32_t, 3> millions{};  // 20 digits are three of these and a head
    std::size_t count = 0;
    for (; value >= 1'000'000; value /= 1'000'000) millions[count++] = static_cast<std::uint32_t>(value % 1'000'000);

    out = value < 1000 ? write_leading_group(out, value)
                       : write_group(write_leading_group(out, value / 1000), value % 1000);
    while (count > 0) {
        const std::uint32_t six_digits = millions[--count];
        out = write_group(write_group(out, six_digits / 1000), six_digits % 1000);
    }
    return out;
}

char* write_fixed(char* out, double value, int decimals) {
    char* end = std::to_chars(out, out + max_real, value, std::chars_format::fixed, decimals).ptr;
    const bool negative_zero = *out == '-' && std::all_of(out + 1, end, [](char c) { return c == '0' || c == '.'; });
    return negative_zero ? std::copy(out + 1, end, out) : end;
}

void InstantWriter::remember(std::int64_t milliseconds) {
    millisecond_ns_ = milliseconds * ns_per_ms;
    size_ = write_unsigned(digits_.data(), milliseconds) - digits_.data();
}

}  // namespace npupipe::output
