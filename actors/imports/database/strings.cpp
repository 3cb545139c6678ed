#include "database/strings.hpp"

#include <fmt/core.h>

namespace npupipe::imports {
namespace {

/// The file's own table may lack its key, so a copy with one is made.
Query index_strings(const Database& database) {
    database.run("CREATE TEMP TABLE strings(id INTEGER PRIMARY KEY, value)");
    database.run(fmt::format(
        "INSERT OR IGNORE INTO temp.strings SELECT CAST({0} AS INTEGER), {1} FROM main.STRING_IDS WHERE {0} NOT NULL",
        database.column("STRING_IDS", {"id"}), database.column("STRING_IDS", {"value"})));
    return database.query("SELECT value FROM temp.strings WHERE id = ?");
}

}  // namespace

DatabaseStrings::DatabaseStrings(const Database& database, NameCache& names)
    : database_{database}, names_{names}, lookup_{index_strings(database)} {}

std::string_view DatabaseStrings::text(std::int64_t id) {
    return id >= 0 && lookup_.with(id).next() ? lookup_.text(0) : "";
}

core::Name DatabaseStrings::name(std::int64_t id) {
    constexpr std::size_t max_known = 1 << 18;
    if (const auto found = known_.find(id); found != known_.end()) return found->second;
    if (known_.size() == max_known) known_.clear();
    return known_[id] = names_.optional(text(id));
}

core::Name DatabaseStrings::enumerator(std::string_view table, std::int64_t value) {
    const auto [place, is_new] = enumerations_.try_emplace(table);
    std::map<std::int64_t, core::Name>& values = place->second;
    if (is_new) {
        for (Query row = database_.select(table, {"id", "name"}, "LIMIT 4096"); row.next();) {
            values[row.integer(0)] = row.text(1) == "INVALID_TYPE" ? nullptr : names_.optional(row.text(1));
        }
    }
    const auto found = values.find(value);
    return found == values.end() ? nullptr : found->second;
}

}  // namespace npupipe::imports
