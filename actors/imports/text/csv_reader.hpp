// Finds the header of a CSV file, and cuts the rows below it into cells.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/decimal.hpp"
#include "text/input_file.hpp"

namespace npupipe::imports {

struct CsvHeader {
    /// The header must lie within so many bytes of the start of its file.
    static constexpr std::size_t max_offset = 32 << 10;
    static constexpr std::size_t absent = SIZE_MAX;

    char delimiter = ',';
    std::size_t end = 0;     ///< the offset of its line break
    std::uint64_t line = 0;  ///< from 1
    std::vector<std::string> titles;
    /// The titles in lower case, with only their letters and digits: "Start Time(us)" is "starttimeus".
    std::vector<std::string> keys;

    /// The column that has the first of these keys, or `absent`.
    std::size_t find(std::initializer_list<std::string_view> wanted) const;
    bool has(std::string_view key) const { return find({key}) != absent; }
};

/// It changes only the letters of ASCII.
std::string in_lower_case(std::string_view text);

/// Tries each line of a file's first bytes, with each usual delimiter, until one passes the test.
std::optional<CsvHeader> find_header(std::string_view head, const std::function<bool(const CsvHeader&)>& is_header);

class CsvReader {
public:
    static constexpr std::size_t max_row_bytes = 1 << 20;

    CsvReader(const std::filesystem::path& path, const CsvHeader& header);

    /// Moves to the next row that is not empty. Only the first `wanted` cells are cut out. Returns false at the end.
    bool next(std::size_t wanted = SIZE_MAX);

    std::size_t size() const { return count_; }
    /// A cell without the blanks and quotes around it. It is empty if the row has no such cell.
    std::string_view operator[](std::size_t column) const {
        if (column >= count_) return {};
        const char* first = starts_[column];
        const char* end = starts_[column + 1] - 1;
        while (first != end && is_padding(*first)) ++first;
        while (first != end && is_padding(end[-1])) --end;
        return {first, end};
    }
    /// The cells from one column to another, as they are in the file. The row must have them.
    std::string_view between(std::size_t first, std::size_t last) const {
        return {starts_[first], starts_[last + 1] - 1};
    }
    /// A cell's text, with its doubled quotes made single. It lasts until the next call.
    std::string_view text(std::size_t column);
    std::optional<Decimal> number(std::size_t column) const {
        Decimal plain;
        return has_points_ && read_plain_decimal((*this)[column], plain) ? plain : unusual_number(column);
    }
    /// A cell × 10^power. It is rounded, and -1 for a cell that is no number or is too large.
    std::int64_t integer(std::size_t column, int power = 0) const {
        if (Decimal plain; has_points_ && read_plain_decimal((*this)[column], plain))
            return plain.scaled(power).value_or(-1);
        const std::optional<Decimal> other = column < count_ ? unusual_number(column) : std::nullopt;
        return other ? other->scaled(power).value_or(-1) : -1;
    }
    /// NaN for a cell that is no number. A spreadsheet may have left some columns with the vendor's decimal points. So
    /// in a column that `has_fractions`, one point is a decimal point, whatever the other columns use.
    double real(std::size_t column, bool has_fractions = false) const {
        const bool is_point_decimal = has_points_ || has_fractions;
        if (Decimal plain; is_point_decimal && column < count_ && read_plain_decimal(between(column, column), plain))
            return plain.real();
        const std::optional<Decimal> other = unusual_number(column);
        return other ? other->real() : std::numeric_limits<double>::quiet_NaN();
    }

    /// Makes one cell of a cell and the `extra` ones after it.
    void join(std::size_t column, std::size_t extra);
    /// Says how to read such numbers as "1,234".
    void set_decimal_mark(DecimalMark mark) {
        mark_ = mark;
        has_points_ = mark == DecimalMark::none || mark == DecimalMark::point;
    }

    /// Whether the file ends inside this row, with no line break.
    bool is_unended() const { return is_unended_; }
    /// The file and the line at which the row starts, for a message.
    std::string where() const;
    const InputFile& file() const { return file_; }

private:
    static bool is_padding(char letter) { return letter == '"' || letter == ' ' || letter == '\t' || letter == '\0'; }

    std::optional<Decimal> unusual_number(std::size_t column) const;
    bool cut_row(std::size_t wanted);
    bool starts_cell(const char* at) const;
    bool end_row(const char* line_break, std::size_t cells, std::uint64_t inner_lines);
    bool is_blank() const;
    void refill();

    InputFile file_;
    char delimiter_;
    DecimalMark mark_ = DecimalMark::none;
    bool has_points_ = true;  ///< a point in a number is its decimal mark
    std::vector<char> buffer_;
    const char* next_;
    const char* end_;
    bool has_ended_ = false;
    bool is_unended_ = false;
    std::vector<const char*> starts_;  ///< of each cell, and of the cell that would follow the last
    std::size_t count_ = 0;
    std::uint64_t line_;
    std::uint64_t next_line_;
    std::string unquoted_;
};

}  // namespace npupipe::imports
