#include "tables/kernel_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "forms/form.hpp"

namespace npupipe::imports {

KernelRows::KernelRows(std::vector<std::filesystem::path> slices, DecimalMark mark, core::Account* account)
    : slices_{std::move(slices)},
      mark_{mark},
      account_{account},
      header_{header_of(slices_.front())},
      columns_{header_} {
    open_next();
}

bool KernelRows::open_next() {
    if (next_slice_ == slices_.size()) return false;
    const std::filesystem::path& path = slices_[next_slice_++];
    const CsvHeader header = header_of(path);
    if (header.keys != header_.keys) {
        refuse(path, fmt::format("this slice has other columns than {}", slices_.front().filename().string()));
    }
    reader_ = std::make_unique<CsvReader>(path, header);
    reader_->set_decimal_mark(mark_);
    position_ = 0;
    return true;
}

bool KernelRows::next(std::size_t wanted) {
    do {
        while (reader_->next(wanted)) {
            if (is_kernel_row(wanted)) return true;
        }
        if (reader_->file().is_broken()) note(core::reason::file_damaged, "the compressed data breaks off");
    } while (open_next());
    return false;
}

bool KernelRows::is_kernel_row(std::size_t wanted) {
    CsvReader& row = *reader_;
    const std::size_t width = header_.titles.size();
    if (row.size() < std::min(width, wanted) && row.is_unended()) {
        note(core::reason::record_cut, "the file ends inside this row");
        return false;
    }
    if (row.size() > width && wanted >= width && !mend_name()) {
        note(core::reason::record_corrupt, fmt::format("the row has {} cells, and the header {}", row.size(), width));
        return false;
    }
    // Tables that were pasted together repeat their header, and people add a row of totals.
    const std::string_view name = row[columns_.name];
    if (name == header_.titles[columns_.name] && !row.number(columns_.duration.index)) return false;
    const auto is_total = [](std::string_view cell) {
        constexpr std::array<std::string_view, 8> words{"Total", "total", "TOTAL", "Sum", "sum", "SUM", "合计", "总计"};
        return std::find(words.begin(), words.end(), cell) != words.end();
    };
    const bool has_ids = !row[columns_.start.index].empty() || !row[columns_.core].empty();
    if (has_ids || (!name.empty() && !is_total(name))) return true;
    note(core::reason::row_foreign, "");
    return false;
}

/// The vendor's exporter does not quote the commas in the name of a template, and may repeat that name as the type.
bool KernelRows::mend_name() {
    CsvReader& row = *reader_;
    std::size_t size = row.size();
    while (size > header_.titles.size() && row[size - 1].empty()) --size;
    const std::size_t extra = size - header_.titles.size();
    if (extra == 0) return true;
    const std::size_t name = columns_.name;
    if (row[name].find_first_of("<(") == std::string_view::npos) return false;
    const std::size_t half = extra / 2;
    if (columns_.type == name + 1 && extra % 2 == 0 &&
        row.between(name, name + half) == row.between(name + half + 1, name + extra + 1)) {
        row.join(name, half);
        row.join(name + 1, half);
    } else {
        row.join(name, extra);
    }
    return true;
}

void KernelRows::reject(std::size_t column) { note_cell(core::reason::record_corrupt, column); }

[[gnu::noinline]] void KernelRows::doubt(std::size_t column) {
    const std::string_view cell = row()[column];
    if (cell.empty() || cell == "N/A" || cell == "NA" || cell == "nan") return;
    note_cell(core::reason::cell_unreadable, column);
}

[[gnu::noinline]] void KernelRows::note_cell(const core::Reason& reason, std::size_t column) {
    constexpr std::size_t most_shown = 40;
    note(reason, fmt::format("'{}' is no valid {}", row()[column].substr(0, most_shown), header_.titles[column]));
}

void KernelRows::note(const core::Reason& reason, std::string_view problem) {
    if (account_ == nullptr) return;
    account_->note(reason, 1, {.detail = problem.empty() ? "" : fmt::format("{}: {}", reader_->where(), problem)});
}

std::uint64_t KernelRows::take_progress() {
    const std::uint64_t before = std::exchange(position_, reader_->file().position());
    return position_ - before;
}

}  // namespace npupipe::imports
