// Reads a database, and CSV files beside it, with SQL.
#pragma once

#include <sqlite3.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace npupipe::test {

using Lines = std::vector<std::string>;

/// SQL also has text(id), which looks an id up in STRING_IDS, and ns(cell), which reads a CSV's microseconds exactly.
class Reader {
public:
    explicit Reader(const std::filesystem::path& file) {
        sqlite3* opened = nullptr;
        const int status = sqlite3_open_v2(file.c_str(), &opened, SQLITE_OPEN_READONLY, nullptr);
        connection_.reset(opened);
        check(status);
        check(sqlite3_create_function(opened, "text", 1, SQLITE_UTF8, this, resolve, nullptr, nullptr));
        check(sqlite3_create_function(opened, "ns", 1, SQLITE_UTF8, nullptr, nanoseconds, nullptr, nullptr));
    }

    /// Each row's cells, joined by '|'.
    Lines rows(const std::string& sql) const {
        const auto add = [](void* lines, int count, char** cells, char** /*names*/) {
            std::string& line = static_cast<Lines*>(lines)->emplace_back();
            for (int i = 0; i < count; ++i) line.append(i == 0 ? "" : "|").append(cells[i] ? cells[i] : "NULL");
            return 0;
        };
        Lines lines;
        check(sqlite3_exec(connection_.get(), sql.c_str(), add, &lines, nullptr), sql);
        return lines;
    }

    Lines sorted(const std::string& sql) const {
        Lines lines = rows(sql);
        std::sort(lines.begin(), lines.end());
        return lines;
    }

    std::string one(const std::string& sql) const { return rows(sql).at(0); }

    bool has(const std::string& table) const {
        return !rows("SELECT 1 FROM sqlite_master WHERE name = '" + table + "'").empty();
    }

    /// Makes the temporary table csv_<stem>. Its cells are numbers where they look like one, but for instants.
    void import(const std::filesystem::path& csv) const {
        std::istringstream lines{read_file(csv)};
        std::string line;
        std::getline(lines, line);
        const std::string table = "csv_" + csv.stem().string();
        std::string sql = "CREATE TEMP TABLE " + table + " (";
        for (const std::string& header : cells_of(line)) {
            sql += '\'' + header + (header.ends_with("(us)") ? "' TEXT," : "' NUMERIC,");
        }
        sql.back() = ')';
        while (std::getline(lines, line)) {
            sql += ";INSERT INTO " + table + " VALUES (";
            for (const std::string& cell : cells_of(line)) sql += '\'' + cell + "',";
            sql.back() = ')';
        }
        rows("BEGIN;" + sql + ";COMMIT");
    }

private:
    /// With apostrophes doubled, for SQL.
    static Lines cells_of(const std::string& line) {
        Lines cells(1);
        bool is_quoted = false;
        for (std::size_t i = 0; i < line.size(); ++i) {
            if (line[i] == '"') {
                is_quoted = !is_quoted;
                if (is_quoted && i > 0 && line[i - 1] == '"') cells.back() += '"';
            } else if (line[i] == ',' && !is_quoted) {
                cells.emplace_back();
            } else {
                cells.back().append(line[i] == '\'' ? 2 : 1, line[i]);
            }
        }
        return cells;
    }

    static void resolve(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
        auto& reader = *static_cast<Reader*>(sqlite3_user_data(context));
        if (reader.texts_.empty()) {
            for (const std::string& line : reader.rows("SELECT id, value FROM STRING_IDS"))
                reader.texts_[std::stoll(line)] = line.substr(line.find('|') + 1);
        }
        if (sqlite3_value_type(arguments[0]) == SQLITE_NULL) return sqlite3_result_null(context);
        const auto text = reader.texts_.find(sqlite3_value_int64(arguments[0]));
        if (text == reader.texts_.end()) return sqlite3_result_error(context, "an id is not in STRING_IDS", -1);
        sqlite3_result_text(context, text->second.c_str(), -1, SQLITE_STATIC);
    }

    static void nanoseconds(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
        const char* cell = reinterpret_cast<const char*>(sqlite3_value_text(arguments[0]));
        char* point = nullptr;
        const std::int64_t whole = std::strtoll(cell, &point, 10);
        if (point == cell) return sqlite3_result_null(context);
        sqlite3_result_int64(context, whole * 1000 + std::llround(std::strtod(point, nullptr) * 1000));
    }

    void check(int status, const std::string& sql = "") const {
        if (status != SQLITE_OK)
            throw std::runtime_error(sqlite3_errmsg(connection_.get()) + (' ' + sql.substr(0, 999)));
    }

    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close};
    std::map<std::int64_t, std::string> texts_;
};

}  // namespace npupipe::test
