#include "chrome/times.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

#include "output/digits.hpp"

namespace npupipe::chrome {
namespace {

constexpr std::string_view time_key = R"({"ts":)";
constexpr std::string_view duration_key = R"(,"dur":)";
/// Below this a number of ns is a double, and a quotient of doubles is what a reader makes of the digits.
constexpr std::int64_t max_exact_ns = std::int64_t{1} << 53;

double microseconds(std::int64_t ns) { return static_cast<double>(ns) / 1000; }

/// Takes microseconds off the front of a text, and returns them to the nearest ns.
std::int64_t take_ns(std::string_view& text) {
    const bool is_negative = text.starts_with('-');
    text.remove_prefix(is_negative ? 1 : 0);
    const char* end = text.data() + text.size();
    std::int64_t whole = 0;
    double fraction = 0;
    const char* next = std::from_chars(text.data(), text.data() + text.size(), whole).ptr;
    if (next != end && *next == '.') next = std::from_chars(next, end, fraction).ptr;
    text.remove_prefix(next - text.data());
    const std::int64_t ns = whole * 1000 + std::llround(fraction * 1000);
    return is_negative ? -ns : ns;
}

}  // namespace

char* write_time(char* out, std::int64_t time_ns) {
    return output::write_thousandths(output::write(out, time_key), time_ns);
}

char* write_times(char* out, std::int64_t start_ns, std::int64_t end_ns) {
    out = output::write(write_time(out, start_ns), duration_key);
    const double start = microseconds(start_ns);
    const double end = microseconds(end_ns);
    if (start + microseconds(end_ns - start_ns) == end || start_ns < 0 || end_ns >= max_exact_ns / 4) {
        return output::write_thousandths(out, end_ns - start_ns);
    }
    double duration = end - start;
    if (start + duration > end) duration = std::nextafter(duration, 0);
    return std::to_chars(out, out + output::max_integer, duration, std::chars_format::fixed).ptr;
}

void copy_shifted(std::istream& from, output::File& to, std::int64_t shift_ns) {
    for (std::string line; std::getline(from, line);) {
        line += '\n';
        std::string_view rest = line;
        if (rest.starts_with(time_key)) {
            rest.remove_prefix(time_key.size());
            const std::int64_t start_ns = take_ns(rest) + shift_ns;
            const bool has_duration = rest.starts_with(duration_key);
            if (has_duration) rest.remove_prefix(duration_key.size());
            char* out = to.room(max_times);
            to.commit(has_duration ? write_times(out, start_ns, start_ns + take_ns(rest)) : write_time(out, start_ns));
        }
        to.append(rest);
    }
}

}  // namespace npupipe::chrome
