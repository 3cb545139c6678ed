// The files that torch_npu makes from tables: which table goes where, and how each of its cells is spelt.
#pragma once

#include <npupipe/records.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "output/csv_cells.hpp"
#include "output/text_writer.hpp"
#include "torch_csv/sorted_rows.hpp"

namespace npupipe::torch_csv {

/// In rising order of what is recorded.
enum class Level : std::int8_t { none = -1, zero, one, two };

enum class Spelling : std::uint8_t {
    vendors,  ///< as in msprof's table
    blank,
    plain,  ///< the same, but nothing for an empty cell, like all below
    kb_of_bytes,
    mb_of_bytes,
    mb_of_kb,
    duration_with_tab,
    device_name,
};

struct CopiedColumn {
    const char* header;
    const char* id;  ///< in the table
    Spelling spelling;
};

struct CopiedTable {
    std::string_view table;
    std::string_view file;
    Level least_level;
    std::span<const CopiedColumn> columns;  ///< none for all of the table's, as they are
    int place = 0;                          ///< of its rows, where two tables share a file
};

/// Null if torch_npu has no file of the table.
const CopiedTable* find_copy(std::string_view table);

/// The file's first line, without its end.
std::string header_of(const CopiedTable& copy, Table table);

class CopiedRows {
public:
    void add(const CopiedTable& copy, Table table, SortedRows& rows);

private:
    /// Valid until the next call.
    std::span<const npupipe_cell> as_engine_row(Table table, std::span<const npupipe_cell> row);
    char* write_cell(char* out, const npupipe_cell& cell, const npupipe_column& column, Spelling spelling);

    output::TextWriter texts_{csv::text_cell, csv::not_available};
    std::vector<npupipe_cell> cells_;
    std::string name_;
    npupipe_text name_text_{};
};

}  // namespace npupipe::torch_csv
