// Looks up the texts that a database's other tables refer to by number.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <string>

#include "database/database.hpp"
#include "staging/name_cache.hpp"

namespace npupipe::imports {

class DatabaseStrings {
public:
    DatabaseStrings(const Database& database, NameCache& names);

    /// The text of an id in STRING_IDS. It is empty for an unknown one, and lasts until the next call.
    std::string_view text(std::int64_t id);
    /// The same, interned. Null for an unknown id, and for "N/A".
    core::Name name(std::int64_t id);
    /// The name of a value in a table such as ENUM_API_TYPE. Null for one that means "unknown".
    core::Name enumerator(std::string_view table, std::int64_t value);

private:
    const Database& database_;
    NameCache& names_;
    Query lookup_;
    boost::unordered_flat_map<std::int64_t, core::Name> known_;
    std::map<std::string_view, std::map<std::int64_t, core::Name>> enumerations_;
};

}  // namespace npupipe::imports
