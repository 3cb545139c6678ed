// Walks through the rows of a table of kernels, slice after slice, and passes over those that are no kernel's.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "ledger/account.hpp"
#include "tables/kernel_columns.hpp"

namespace npupipe::imports {

class KernelRows {
public:
    /// Problems are noted in the account, if there is one.
    KernelRows(std::vector<std::filesystem::path> slices, DecimalMark mark, core::Account* account);

    /// Only the first `wanted` cells of the row are sure to be there. Returns false at the end.
    bool next(std::size_t wanted = SIZE_MAX);
    CsvReader& row() { return *reader_; }
    const KernelColumns& columns() const { return columns_; }
    char delimiter() const { return header_.delimiter; }

    /// Notes that the row is left out, because of one of its cells.
    void reject(std::size_t column);
    /// Notes that a cell which the row can do without is unreadable, unless it only says that there is no value.
    void doubt(std::size_t column);
    /// How much of the files has been read since the last call.
    std::uint64_t take_progress();

private:
    bool open_next();
    bool is_kernel_row(std::size_t wanted);
    bool mend_name();
    void note_cell(const core::Reason& reason, std::size_t column);
    void note(const core::Reason& reason, std::string_view problem);

    std::vector<std::filesystem::path> slices_;
    DecimalMark mark_;
    core::Account* account_;
    CsvHeader header_;
    KernelColumns columns_;
    std::size_t next_slice_ = 0;
    std::unique_ptr<CsvReader> reader_;
    std::uint64_t position_ = 0;
};

}  // namespace npupipe::imports
