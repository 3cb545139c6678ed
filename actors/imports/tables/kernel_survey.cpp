#include "tables/kernel_survey.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tables/kernel_rows.hpp"

namespace npupipe::imports {
namespace {

/// Tells start times that a spreadsheet has rounded. It keeps 15 digits of a number, and shows even fewer.
class StartTimes {
public:
    void add(std::string_view cell, const Decimal& number, int power, std::int64_t start_ns) {
        constexpr std::int64_t year_2001_ns = 1'000'000'000'000'000'000;
        ++count_;
        const int last_digit = number.exponent + power;  // as a power of ten, in ns
        if (last_digit <= 0 && power > 0) return;
        const bool is_short = last_digit >= 4 && cell.find_first_of("eE") != std::string_view::npos;
        if (start_ns < year_2001_ns || (!is_short && start_ns % 10'000 != 0)) return;
        if (rounded_++ == 0) example_ = cell;
        // By chance, a true time may end in zeros, which such a notation then leaves out.
        very_short_ += last_digit >= 6 ? 1 : 0;
    }

    std::string problem() const {
        if (rounded_ == 0 || (rounded_ < count_ && very_short_ * 100 < count_)) return "";
        return fmt::format("a spreadsheet has rounded its start times to such values as {}", example_);
    }

private:
    std::uint64_t count_ = 0;
    std::uint64_t rounded_ = 0;
    std::uint64_t very_short_ = 0;
    std::string example_;
};

/// Works out the decimal mark from the durations, of which some may allow two readings.
class DurationMarks {
public:
    void add(std::string_view cell, CsvReader& row) {
        const DecimalMark mark = decimal_mark_of(cell);
        has_point_ |= mark == DecimalMark::point;
        has_comma_ |= mark == DecimalMark::comma;
        if (mark == DecimalMark::either && unclear_.empty() && cell.find(',') != std::string_view::npos) {
            unclear_ = fmt::format("{}: the duration '{}'", row.where(), cell);
        }
    }

    DecimalMark mark(char delimiter) const {
        if (has_point_ != has_comma_) return has_point_ ? DecimalMark::point : DecimalMark::comma;
        if (has_point_) return DecimalMark::either;
        if (unclear_.empty()) return DecimalMark::point;
        if (delimiter != ',') return DecimalMark::comma;
        throw std::runtime_error(unclear_ +
                                 " may have a decimal comma, or a comma between thousands. Save the table with "
                                 "decimal points");
    }

private:
    bool has_point_ = false;
    bool has_comma_ = false;
    std::string unclear_;
};

bool says_something(std::string_view cell) { return !cell.empty() && cell != "N/A"; }

class Surveyor {
public:
    explicit Surveyor(KernelRows& rows) : rows_{rows}, columns_{rows.columns()} {}

    /// How many cells of the next row it needs.
    std::size_t wanted() const {
        std::size_t last = 0;
        for (const std::size_t column : {columns_.step, columns_.device, columns_.name, columns_.type, columns_.core,
                                         columns_.start.index, columns_.duration.index}) {
            if (column != CsvHeader::absent) last = std::max(last, column);
        }
        return last + 1;
    }

    void add(CsvReader& row) {
        const std::string_view duration = row[columns_.duration.index];
        if (duration.empty() ||
            ((duration.front() < '0' || duration.front() > '9') && !row.number(columns_.duration.index)))
            return;
        if (row[columns_.name].empty()) return;
        marks_.add(duration, row);
        ++count_;
        Facts& facts = survey_.facts;
        if (const std::string_view device = row[columns_.device]; count_ == 1 || device != latest_device_) {
            latest_device_ = device;
            const std::int64_t id = row.integer(columns_.device);
            if (id >= 0 && id < max_devices) facts.task_owners.insert(static_cast<std::uint32_t>(id));
        }
        facts.has_task_steps = facts.has_task_steps || row.number(columns_.step);
        facts.has_types =
            facts.has_types || (says_something(row[columns_.type]) && !row[columns_.name].starts_with("hcom"));
        add_start(row);
    }

    KernelSurvey finish(const std::filesystem::path& path) {
        if (count_ == 0) refuse(path, "the table has no row with a name and a duration, so it holds no tasks");
        survey_.mark = marks_.mark(rows_.delimiter());
        survey_.facts.has_kernels = true;
        survey_.facts.has_shapes = survey_.facts.has_types && columns_.tensors[0] != CsvHeader::absent;
        if (columns_.start.index == CsvHeader::absent) {
            survey_.timeline_problem = "it has no column of start times";
        } else if (2 * timed_ < count_) {
            survey_.timeline_problem = fmt::format("its start times, such as '{}', are not numbers", untimed_example_);
        } else {
            survey_.timeline_problem = starts_.problem();
        }
        return survey_;
    }

private:
    void add_start(CsvReader& row) {
        Decimal number;
        if (!read_plain_decimal(row[columns_.start.index], number))
            number = row.number(columns_.start.index).value_or(Decimal{1, 0, true});
        const std::int64_t start_ns = number.is_negative ? -1 : number.scaled(columns_.start.power).value_or(-1);
        if (!is_plausible(start_ns, 0)) {
            if (untimed_example_.empty()) untimed_example_ = row[columns_.start.index].substr(0, 40);
            return;
        }
        ++timed_;
        starts_.add(row[columns_.start.index], number, columns_.start.power, start_ns);
        Facts& facts = survey_.facts;
        survey_.is_in_order &= start_ns >= facts.last_task_ns;
        facts.first_task_ns = std::min(facts.first_task_ns, start_ns);
        facts.last_task_ns = std::max(facts.last_task_ns, start_ns);
    }

    KernelRows& rows_;
    const KernelColumns& columns_;
    KernelSurvey survey_;
    StartTimes starts_;
    DurationMarks marks_;
    std::uint64_t count_ = 0;
    std::uint64_t timed_ = 0;
    std::string latest_device_;
    std::string untimed_example_;
};

[[gnu::flatten]] KernelSurvey survey_cells(const std::vector<std::filesystem::path>& slices, const Staging& staging,
                                           bool& needs_all) {
    KernelRows rows{slices, DecimalMark::none, nullptr};
    Surveyor surveyor{rows};
    const std::size_t wanted = needs_all ? SIZE_MAX : surveyor.wanted();
    for (std::uint64_t count = 1; rows.next(wanted); ++count) {
        // A comma in such a name may have moved the cells after it, which shows only in the length of the row.
        const std::string_view name = rows.row()[rows.columns().name];
        if (!needs_all && (name.find('<') != std::string_view::npos || name.find('(') != std::string_view::npos)) {
            needs_all = true;
            return {};
        }
        surveyor.add(rows.row());
        if (count % 4096 == 0) staging.advance(rows.take_progress());
    }
    KernelSurvey survey = surveyor.finish(slices.front());
    if (rows.columns().device == CsvHeader::absent) survey.facts.task_owners = {staging.facts.usual_device};
    return survey;
}

}  // namespace

KernelSurvey survey_kernels(const std::vector<std::filesystem::path>& slices, const Staging& staging) {
    bool needs_all = false;
    const KernelSurvey quick = survey_cells(slices, staging, needs_all);
    return needs_all ? survey_cells(slices, staging, needs_all) : quick;
}

}  // namespace npupipe::imports
