#include "sqlite/database.hpp"

#include <sqlite3.h>

#include <exception>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace npupipe::sqlite {
namespace {

void call_function(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) noexcept {
    const auto& function = *static_cast<const Database::TextFunction*>(sqlite3_user_data(context));
    const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(arguments[0]));
    const auto size = static_cast<std::size_t>(sqlite3_value_bytes(arguments[0]));
    try {
        sqlite3_result_int64(context, function({text, size}));
    } catch (const std::exception& error) {
        sqlite3_result_error(context, error.what(), -1);
    }
}

void delete_function(void* function) noexcept { delete static_cast<Database::TextFunction*>(function); }

}  // namespace

Database::Database(const std::filesystem::path& file) : file_{file}, connection_{nullptr, sqlite3_close} {
    // A relative path might start with "file:", which SQLite takes for a URI.
    const std::filesystem::path path = std::filesystem::absolute(file);
    const int longest = sqlite3_vfs_find(nullptr)->mxPathname - static_cast<int>(sizeof "-journal");
    if (std::cmp_greater(std::filesystem::canonical(path).native().size(), longest)) {
        throw std::runtime_error("cannot write " + file_ + ": SQLite takes paths of at most " +
                                 std::to_string(longest) + " bytes; choose a folder with a shorter one");
    }
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(opened);
    check(status);
}

void Database::execute(const std::string& sql) {
    check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

Database& Database::with_temporary(const std::string& table) {
    execute("CREATE TEMP TABLE " + table);
    return *this;
}

void Database::drop_if_empty(const std::string& table) {
    const bool has_rows = Statement{*this, "SELECT 1 FROM " + table + " LIMIT 1"}.run().has_value();
    if (!has_rows) execute("DROP TABLE " + table);
}

void Database::between_transactions(const std::function<void()>& change_file) {
    execute("PRAGMA locking_mode = NORMAL; COMMIT");
    change_file();
    // A reader may have come in meanwhile.
    execute("PRAGMA busy_timeout = 60000; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE");
}

void Database::define(const char* name, TextFunction function) {
    check(sqlite3_create_function_v2(connection_.get(), name, 1, SQLITE_UTF8, new TextFunction{std::move(function)},
                                     call_function, nullptr, nullptr, delete_function));
}

void Database::fail() const {
    std::string message = "cannot write " + file_ + ": " + sqlite3_errmsg(connection_.get());
    const int code = sqlite3_errcode(connection_.get());
    const int cause = sqlite3_system_errno(connection_.get());
    if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0) {
        message += ": " + std::generic_category().message(cause);
    } else if (code == SQLITE_FULL) {
        message += " (its own, or that of the folder for temporary files, which SQLITE_TMPDIR can move)";
    } else if (code == SQLITE_CONSTRAINT) {
        message += "; a record came twice, so give the sink only one input that has tasks and calls";
    }
    throw std::runtime_error(message);
}

Statement::Statement(Database& database, const std::string& sql)
    : database_{database}, statement_{nullptr, sqlite3_finalize} {
    sqlite3_stmt* prepared = nullptr;
    database_.check(sqlite3_prepare_v2(database_.connection_.get(), sql.c_str(), -1, &prepared, nullptr));
    statement_.reset(prepared);
}

void Statement::bind(int parameter, std::int64_t value) {
    database_.check(sqlite3_bind_int64(statement_.get(), parameter, value));
}

void Statement::bind(int parameter, double value) {
    database_.check(sqlite3_bind_double(statement_.get(), parameter, value));
}

void Statement::bind(int parameter, std::string_view text) {
    const char* data = text.empty() ? "" : text.data();  // a null pointer would bind NULL
    database_.check(sqlite3_bind_text64(statement_.get(), parameter, data, text.size(), SQLITE_STATIC, SQLITE_UTF8));
}

void Statement::bind_null(int parameter) { database_.check(sqlite3_bind_null(statement_.get(), parameter)); }

std::optional<std::int64_t> Statement::run() {
    std::optional<std::int64_t> first;
    if (sqlite3_step(statement_.get()) == SQLITE_ROW) first = sqlite3_column_int64(statement_.get(), 0);
    database_.check(sqlite3_reset(statement_.get()));  // it repeats the step's error
    return first;
}

bool Statement::next() {
    if (sqlite3_step(statement_.get()) == SQLITE_ROW) return true;
    database_.check(sqlite3_reset(statement_.get()));
    return false;
}

std::int64_t Statement::integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }

}  // namespace npupipe::sqlite
