// Streams a JSON file whose bulk is a few long arrays. Only one item of those is in memory at a time.
#pragma once

#include <boost/json/value.hpp>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "ledger/account.hpp"

namespace npupipe::actors {

/// Returns false for an item that makes no sense.
using TakeJsonItem = std::function<bool(std::string_view key, const boost::json::value& item)>;

/// The items are the members of the outermost object, but each element of a member that is an array is an item by
/// itself. So is each element of an outermost array, whose key is empty. Bad items, and a file that breaks off, are
/// counted. Returns whether the file is whole. Throws std::runtime_error, naming the file, past `max_core_entries`
/// items.
bool read_json_items(const std::filesystem::path& file, core::Account& account, const TakeJsonItem& take);

/// A whole number, which may be written as a string. Nothing for any other value, or for a null pointer.
std::optional<std::int64_t> whole_number_in(const boost::json::value* value);
/// Null unless `item` is an object with this key.
const boost::json::value* member_of(const boost::json::value& item, std::string_view key);
/// Empty for any other value, or for a null pointer.
std::string_view text_in(const boost::json::value* value);

}  // namespace npupipe::actors
