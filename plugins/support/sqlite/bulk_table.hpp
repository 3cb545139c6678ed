// A long table of numbers whose pages are laid out here, as "Database File Format" at sqlite.org describes them.
//
// Through SQLite's statements a row costs about ten times as much, and these tables have nine in ten of all rows.
// SQLite creates the table, and sees its rows only once they have been appended to the file, between two transactions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sqlite/database.hpp"
#include "sqlite/number.hpp"
#include "support/spill_file.hpp"

namespace npupipe::sqlite {

struct BulkColumns {
    std::size_t texts = 0;  ///< so many of the first have the type TEXT, and get their integers as text
    /// The place of the INTEGER PRIMARY KEY. NULL stands for one more than the last.
    std::size_t key = SIZE_MAX;
};

/// The table must be empty, and have no index and no column of the type REAL.
class BulkTable {
public:
    static constexpr std::size_t max_columns = 20;

    /// Its pages wait in a temporary file beside the database.
    BulkTable(Database& database, std::string table, BulkColumns columns);

    /// Takes a number for each column. As in a column of the type NUMERIC, a real that is whole is stored as an
    /// integer. Returns false, and does nothing, unless the key is above the last one, not negative and below 2^56.
    bool add(std::span<const Number> row);

    /// Call it after the last row. It ends the database's transaction, and begins the next.
    void append_to_database();

private:
    /// A page, and the last row that is in it or below it.
    struct Child {
        std::uint32_t page;
        std::uint64_t last_row;
    };

    class UnlockedFile;

    void end_leaf();
    std::vector<Child> write_leaves(UnlockedFile& file);
    void write_tree(UnlockedFile& file);

    Database& database_;
    std::string table_;
    BulkColumns columns_;
    std::int64_t last_row_ = -1;

    SpillFile leaves_;
    std::vector<std::uint64_t> last_rows_;  ///< of each leaf
    std::vector<char> pages_;               ///< the latest leaves, which are not in the file yet
    // Of the leaf after those.
    std::vector<char> cells_;
    std::vector<std::uint16_t> starts_;  ///< of each cell in `cells_`
    std::size_t used_ = 0;               ///< of `cells_`
};

}  // namespace npupipe::sqlite
