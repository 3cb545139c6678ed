#include "database/database.hpp"

#include <fmt/format.h>
#include <npupipe/plugin.h>
#include <sqlite3.h>

#include <vector>

#include "support/parsing.hpp"
#include "text/input_file.hpp"

namespace npupipe::imports {
namespace {

constexpr int max_value_bytes = 16 << 20;

/// As an immutable file it needs no locks and no files beside it, so it may lie in a folder that is read-only.
/// But then a write-ahead log would be passed over, which holds the latest rows of a database that was never closed.
std::string uri_of(const std::filesystem::path& path) {
    std::error_code absent;
    const std::uintmax_t log_bytes = std::filesystem::file_size(path.native() + "-wal", absent);
    std::string uri = "file:";
    for (const char letter : path.native()) uri += fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    return uri + (absent || log_bytes == 0 ? "?immutable=1" : "?mode=ro");
}

int call_check(void* check) try {
    (*static_cast<std::function<void()>*>(check))();
    return 0;
} catch (const std::exception&) {
    return 1;
}

}  // namespace

Query::Query(const Database& database, sqlite3_stmt* statement)
    : database_{&database}, statement_{statement, sqlite3_finalize} {}

bool Query::next() {
    const int status = sqlite3_step(statement_.get());
    if (status != SQLITE_ROW && status != SQLITE_DONE) database_->fail();
    return status == SQLITE_ROW;
}

Query& Query::with(std::int64_t value) {
    sqlite3_reset(statement_.get());
    sqlite3_bind_int64(statement_.get(), 1, value);
    return *this;
}

bool Query::is_null(int column) const { return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL; }

std::int64_t Query::integer(int column, std::int64_t if_null) const {
    return is_null(column) ? if_null : sqlite3_column_int64(statement_.get(), column);
}

std::uint32_t Query::id(int column) const {
    const std::int64_t value = integer(column);
    return value >= 0 && value < NPUPIPE_NONE ? static_cast<std::uint32_t>(value) : NPUPIPE_NONE;
}

double Query::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

std::string_view Query::text(int column) const {
    const auto* first = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
    return first == nullptr ? "" : std::string_view(first, sqlite3_column_bytes(statement_.get(), column));
}

Database::Database(std::filesystem::path path, std::function<void()> check)
    : path_{std::move(path)}, check_{std::move(check)}, handle_{nullptr, sqlite3_close} {
    sqlite3* handle = nullptr;
    const int status = sqlite3_open_v2(uri_of(path_).c_str(), &handle,
                                       SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(handle);
    if (status != SQLITE_OK) fail();
    // What SQLite's "Defense Against The Dark Arts" asks of a program that opens files of unknown origin.
    sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    for (const int feature :
         {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER}) {
        sqlite3_db_config(handle, feature, 0, nullptr);
    }
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, max_value_bytes);
    if (check_) sqlite3_progress_handler(handle, 100'000, call_check, &check_);
    run("PRAGMA cell_size_check = ON");
    run("PRAGMA temp_store = FILE");
}

void Database::fail() const {
    if (check_) check_();
    const bool is_damaged = sqlite3_errcode(handle_.get()) == SQLITE_CORRUPT;
    refuse(path_, is_damaged ? "the database is damaged or cut short. Copy it again" : sqlite3_errmsg(handle_.get()));
}

Query Database::query(const std::string& sql) const {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) fail();
    return {*this, statement};
}

bool Database::has(std::string_view table) const {
    return query(fmt::format("SELECT 1 FROM main.sqlite_master WHERE type = 'table' AND rootpage > 0 AND name = '{}'",
                             table))
        .next();
}

std::string Database::column(std::string_view table, std::initializer_list<std::string_view> names) const {
    // Generated columns, which could compute for long, are not in this list.
    for (const std::string_view name : names) {
        for (Query stored = query(fmt::format("PRAGMA main.table_info({})", table)); stored.next();) {
            if (sqlite3_stricmp(std::string{stored.text(1)}.c_str(), std::string{name}.c_str()) == 0)
                return fmt::format("\"{}\"", name);
        }
    }
    return "NULL";
}

Query Database::select(std::string_view table, std::initializer_list<std::string_view> columns,
                       std::string_view rest) const {
    if (!has(table)) return query("SELECT 1 WHERE 0");
    std::vector<std::string> chosen;
    for (std::string_view names : columns) {
        const std::string_view first = text::cut(names, '|');
        chosen.push_back(column(table, {first, names}));
    }
    return query(fmt::format("SELECT {} FROM main.{} {}", fmt::join(chosen, ", "), table, rest));
}

}  // namespace npupipe::imports
