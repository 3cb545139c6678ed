#include "text/csv_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#if defined(__SSE2__)
#include <emmintrin.h>
#else
#include <arm_neon.h>
#endif

#include "support/parsing.hpp"

namespace npupipe::imports {
namespace {

constexpr std::size_t block_bytes = 64;
constexpr std::size_t read_bytes = 256 << 10;
/// Further cells of a row stay in its last one.
constexpr std::size_t max_cells = 4096;

/// A bit for each of 64 bytes.
struct Marks {
    std::uint64_t delimiters = 0;
    std::uint64_t others = 0;  ///< quotes and line breaks
};

// NOLINTBEGIN(portability-simd-intrinsics): each machine has a branch of its own
Marks find_marks(const char* block, char delimiter) {
    Marks marks;
    for (std::size_t i = 0; i < block_bytes; i += 16) {
#if defined(__SSE2__)
        const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block + i));
        const auto equal = [&](char letter) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(letter)); };
        const auto bits = [](__m128i found) { return static_cast<std::uint64_t>(_mm_movemask_epi8(found)); };
        marks.delimiters |= bits(equal(delimiter)) << i;
        marks.others |= bits(_mm_or_si128(equal('"'), _mm_or_si128(equal('\n'), equal('\r')))) << i;
#else
        const uint8x16_t bytes = vld1q_u8(reinterpret_cast<const std::uint8_t*>(block + i));
        const auto equal = [&](char letter) { return vceqq_u8(bytes, vdupq_n_u8(static_cast<std::uint8_t>(letter))); };
        const auto bits = [](uint8x16_t found) {
            const uint8x16_t weighted = vandq_u8(found, vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201)));
            return std::uint64_t{vaddv_u8(vget_low_u8(weighted))} | std::uint64_t{vaddv_u8(vget_high_u8(weighted))}
                                                                        << 8;
        };
        marks.delimiters |= bits(equal(delimiter)) << i;
        marks.others |= bits(vorrq_u8(equal('"'), vorrq_u8(equal('\n'), equal('\r')))) << i;
#endif
    }
    return marks;
}
// NOLINTEND(portability-simd-intrinsics)

std::string key_of(const std::string& title) {
    std::string key;
    for (std::size_t i = 0; i < title.size(); ++i) {
        const char letter = title[i];
        const std::string_view pair = std::string_view{title}.substr(i, 2);
        if (pair == "\xC2\xB5" || pair == "\xCE\xBC") key += 'u';  // the two spellings of µ
        if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) key += letter;
    }
    return key;
}

CsvHeader split_header(std::string_view line, char delimiter) {
    CsvHeader header{.delimiter = delimiter};
    const auto count = std::count(line.begin(), line.end(), delimiter) + 1;
    while (std::ssize(header.titles) < count) {
        std::string title{text::cut(line, delimiter)};
        std::erase(title, '"');
        header.keys.push_back(key_of(in_lower_case(title)));
        header.titles.emplace_back(text::trimmed(text::without_bom(title)));
    }
    return header;
}

}  // namespace

std::string in_lower_case(std::string_view text) {
    std::string lower{text};
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return lower;
}

std::size_t CsvHeader::find(std::initializer_list<std::string_view> wanted) const {
    for (const std::string_view key : wanted) {
        const auto found = std::find(keys.begin(), keys.end(), key);
        if (found != keys.end()) return found - keys.begin();
    }
    return absent;
}

std::optional<CsvHeader> find_header(std::string_view head, const std::function<bool(const CsvHeader&)>& is_header) {
    constexpr std::uint64_t max_lines = 100;
    std::size_t start = 0;
    for (std::uint64_t line = 1; line <= max_lines && start < head.size(); ++line) {
        const std::size_t end = std::min(head.find_first_of("\r\n", start), head.size());
        const std::string_view text = head.substr(start, end - start);
        for (const char delimiter : {',', ';', '\t', '|'}) {
            if (text.find(delimiter) == std::string_view::npos) continue;
            CsvHeader header = split_header(text, delimiter);
            header.end = end;
            header.line = line;
            if (is_header(header)) return header;
        }
        start = end + (head.substr(end).starts_with("\r\n") ? 2 : 1);
    }
    return std::nullopt;
}

CsvReader::CsvReader(const std::filesystem::path& path, const CsvHeader& header)
    : file_{path},
      delimiter_{header.delimiter},
      buffer_(max_row_bytes + read_bytes + 2 * block_bytes),
      next_{buffer_.data()},
      end_{buffer_.data()},
      starts_(max_cells + block_bytes + 2),
      line_{header.line},
      next_line_{header.line} {
    file_.read(header.end);
    refill();
}

bool CsvReader::next(std::size_t wanted) {
    while (next_ < end_ || !has_ended_) {
        if (!cut_row(std::min(wanted, max_cells))) {
            refill();
        } else if (!is_blank()) {
            return true;
        }
    }
    return false;
}

/// A line break follows the buffer's data, so the search always ends. Returns false if the row may go on after that.
bool CsvReader::cut_row(std::size_t wanted) {
    const char** const starts = starts_.data();
    std::size_t count = 1;
    starts[0] = next_;
    bool is_quoted = false;
    const char* after_quote = nullptr;
    std::uint64_t inner_lines = 0;
    for (const char* block = next_;; block += block_bytes) {
        Marks marks = find_marks(block, delimiter_);
        while (true) {
            // The delimiters up to the next quote or line break.
            const std::uint64_t before = (marks.others - 1) & ~marks.others;
            std::uint64_t found = is_quoted || count > wanted ? 0 : marks.delimiters & before;
            for (; found != 0; found &= found - 1) starts[count++] = block + std::countr_zero(found) + 1;
            if (marks.others == 0) break;
            marks.delimiters &= ~before;

            const char* const mark = block + std::countr_zero(marks.others);
            marks.others &= marks.others - 1;
            if (*mark == '"') {
                // Elsewhere than at the start of a cell, a quote is only a letter.
                const bool opens = !is_quoted && (mark == after_quote || starts_cell(mark));
                if (std::exchange(is_quoted, opens)) after_quote = mark + 1;
            } else if (is_quoted && mark != end_) {
                inner_lines += static_cast<unsigned>(*mark == '\n');
            } else {
                return end_row(mark, count, inner_lines);
            }
        }
    }
}

bool CsvReader::starts_cell(const char* at) const {
    return at == next_ || at[-1] == delimiter_ || (at[-1] == ' ' && at - 1 != next_ && at[-2] == delimiter_);
}

bool CsvReader::end_row(const char* line_break, std::size_t cells, std::uint64_t inner_lines) {
    if (line_break + 1 >= end_ && !has_ended_) return false;
    starts_[cells] = line_break + 1;
    count_ = cells;
    is_unended_ = line_break == end_;
    next_ = line_break + (line_break[0] == '\r' && line_break[1] == '\n' ? 2 : 1);
    line_ = std::exchange(next_line_, next_line_ + inner_lines + 1);
    return true;
}

bool CsvReader::is_blank() const {
    const std::string_view row = between(0, count_ - 1);
    return std::all_of(row.begin(), row.end(),
                       [this](char letter) { return letter == delimiter_ || is_padding(letter); });
}

void CsvReader::refill() {
    const std::size_t kept = end_ - next_;
    if (kept > max_row_bytes) {
        refuse(file_.path(),
               fmt::format("the row at line {} is longer than {} bytes, or has a quote that is never closed",
                           next_line_, max_row_bytes));
    }
    std::memmove(buffer_.data(), next_, kept);
    const std::size_t count = file_.read(buffer_.data() + kept, read_bytes);
    has_ended_ = count < read_bytes;
    buffer_[kept + count] = '\n';
    next_ = buffer_.data();
    end_ = next_ + kept + count;
}

std::string_view CsvReader::text(std::size_t column) {
    if (column >= count_) return {};
    std::string_view cell = between(column, column);
    if (!cell.empty() && !is_padding(cell.front()) && !is_padding(cell.back())) return cell;
    cell = text::trimmed(cell);
    if (cell.size() < 2 || cell.front() != '"' || cell.back() != '"')
        return cell.ends_with('\0') ? (*this)[column] : cell;
    unquoted_.clear();
    for (std::size_t i = 1; i + 1 < cell.size(); i += cell.substr(i, 2) == "\"\"" ? 2 : 1) unquoted_ += cell[i];
    return text::trimmed(unquoted_);
}

[[gnu::noinline]] std::optional<Decimal> CsvReader::unusual_number(std::size_t column) const {
    std::string_view cell = (*this)[column];
    if (cell.empty() || cell == "N/A") return std::nullopt;
    // People write ="123" or '123 to keep a spreadsheet from rounding.
    cell.remove_prefix(std::min(cell.find_first_not_of("=\"'"), cell.size()));
    return read_spreadsheet_decimal(cell, mark_);
}

void CsvReader::join(std::size_t column, std::size_t extra) {
    std::copy(&starts_[column + 1 + extra], &starts_[count_ + 1], &starts_[column + 1]);
    count_ -= extra;
}

std::string CsvReader::where() const { return fmt::format("{}:{}", file_.path().string(), line_); }

}  // namespace npupipe::imports
