// A long table of numbers whose pages are laid out here, as "Database File Format" at sqlite.org describes them.
//
// Through SQLite's statements a row costs about ten times as much, and these tables have nine in ten of all rows.
// SQLite creates the table, and never sees its rows: they are appended to the file after the connection has closed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "scratch/scratch_file.hpp"
#include "sqlite/rows.hpp"

namespace npupipe::sqlite {

struct BulkColumns {
    std::size_t texts = 0;  ///< so many of the first have the type TEXT, and get their integers as text
    /// The place of the INTEGER PRIMARY KEY. Keys must rise, from 0 or more. NULL stands for one more than the last.
    std::size_t key = SIZE_MAX;
};

/// The table must have no index, and no column of the type REAL.
class BulkTable {
public:
    static constexpr std::size_t max_columns = 20;

    /// The table must exist. Its pages wait in a temporary file beside the database.
    BulkTable(Database& database, std::string table, BulkColumns columns = {});

    /// Takes a number for each column. As in a column of the type NUMERIC, a real that is whole is stored as an
    /// integer.
    void add(std::span<const Number> row);
    void add(std::initializer_list<Number> row) { add(std::span{row}); }

    /// Call it after the last row, in the last transaction. It drops the table if that has no rows.
    void close(Database& database);
    /// Call it after the database has closed.
    void append_to_file();

private:
    /// A page, and the last row that is in it or below it.
    struct Child {
        std::uint32_t page;
        std::uint64_t last_row;
    };

    class ClosedFile;

    char* page() { return &pages_[full_pages_ * page_bytes]; }
    void end_leaf();
    std::vector<Child> write_leaves(ClosedFile& file);

    std::filesystem::path path_;
    std::string table_;
    BulkColumns columns_;
    std::uint32_t root_ = 0;
    std::uint64_t last_row_ = 0;
    bool has_rows_ = false;

    scratch::File leaves_;
    std::vector<std::uint64_t> last_rows_;  ///< of each leaf
    std::vector<char> pages_;               ///< the latest leaves, which are not in the file yet
    std::size_t full_pages_ = 0;
    std::size_t cells_ = 0;  ///< of the leaf after those, like the next
    std::size_t content_start_ = page_bytes;
};

/// They must outlive their database.
using BulkTables = std::deque<BulkTable>;

}  // namespace npupipe::sqlite
