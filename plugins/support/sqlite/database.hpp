// A connection to SQLite, and its prepared statements. Every failure is a std::runtime_error that names the file.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace npupipe::sqlite {

inline constexpr std::size_t page_bytes = 16384;

class Database {
public:
    using TextFunction = std::function<std::int64_t(std::string_view)>;

    /// The file must exist. The connection is for one thread at a time.
    explicit Database(const std::filesystem::path& file);

    /// Runs any number of statements.
    void execute(const std::string& sql);
    /// Creates a table, given as "name (columns)", that lives in a file of its own and goes with the connection.
    Database& with_temporary(const std::string& table);
    void drop_if_empty(const std::string& table);
    /// Commits, gives up its lock while `change_file` runs, and begins the next transaction.
    void between_transactions(const std::function<void()>& change_file);
    std::filesystem::path path() const { return std::filesystem::absolute(file_); }
    /// Lets SQL call `function` by this name. NULL is given as empty text.
    void define(const char* name, TextFunction function);

private:
    friend class Statement;

    void check(int status) const {
        if (status != 0) fail();
    }
    [[noreturn]] void fail() const;

    std::string file_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

/// Must not outlive its database. Parameters count from 1, and keep their values from one run to the next.
class Statement {
public:
    Statement(Database& database, const std::string& sql);

    void bind(int parameter, std::int64_t value);
    void bind(int parameter, double value);
    /// The text must last until the statement has run.
    void bind(int parameter, std::string_view text);
    void bind_null(int parameter);

    /// Returns the first column of the first row, if there is one.
    std::optional<std::int64_t> run();

    template <class... Value>
    std::optional<std::int64_t> run(const Value&... values) {
        return with(values...).run();
    }

    /// Binds the first parameters.
    template <class... Value>
    Statement& with(const Value&... values) {
        int parameter = 0;
        (bind_any(++parameter, values), ...);
        return *this;
    }

    /// Moves to a query's next row. After the last one, it is ready to run again.
    bool next();
    /// Of the present row. Columns count from 0.
    std::int64_t integer(int column) const;

private:
    void bind_any(int parameter, std::integral auto value) { bind(parameter, static_cast<std::int64_t>(value)); }
    void bind_any(int parameter, double value) { bind(parameter, value); }
    void bind_any(int parameter, std::string_view text) { bind(parameter, text); }
    template <class Value>
    void bind_any(int parameter, const std::optional<Value>& value) {
        value ? bind_any(parameter, *value) : bind_null(parameter);
    }

    Database& database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

}  // namespace npupipe::sqlite
