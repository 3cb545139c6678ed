// Opens an SQLite file for reading only, without trusting what is in it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace npupipe::imports {

class Database;

/// The rows of a statement. The database must outlive it. A failure throws.
class Query {
public:
    bool next();
    /// Starts again, with a value for the statement's one parameter.
    Query& with(std::int64_t value);

    bool is_null(int column) const;
    /// Text is read as a number, since some releases store times so.
    std::int64_t integer(int column, std::int64_t if_null = -1) const;
    /// NPUPIPE_NONE for a value that is null, negative or too large.
    std::uint32_t id(int column) const;
    double real(int column) const;
    /// It lasts until the next row.
    std::string_view text(int column) const;

private:
    friend class Database;
    Query(const Database& database, sqlite3_stmt* statement);

    const Database* database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

class Database {
public:
    /// `check` is called now and then during a long statement. What it throws ends the statement.
    explicit Database(std::filesystem::path path, std::function<void()> check = {});
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;
    ~Database() = default;

    /// Only plain tables count. A view or a virtual table could compute for ever.
    bool has(std::string_view table) const;
    /// The first of these columns that the table stores, or else "NULL".
    std::string column(std::string_view table, std::initializer_list<std::string_view> names) const;
    /// "SELECT ... FROM main.table", with NULL for each column that it lacks. `rest` follows that.
    /// A name such as "blockNum|blockDim" stands for the first of those that exists. Without the table there are no
    /// rows.
    Query select(std::string_view table, std::initializer_list<std::string_view> columns,
                 std::string_view rest = "") const;

    Query query(const std::string& sql) const;
    /// For statements that fill temporary tables.
    void run(const std::string& sql) const { query(sql).next(); }

    const std::filesystem::path& path() const { return path_; }

private:
    friend class Query;
    [[noreturn]] void fail() const;

    std::filesystem::path path_;
    std::function<void()> check_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace npupipe::imports
