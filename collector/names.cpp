#include "names.hpp"

#include "process/profapi.hpp"

namespace npupipe::collector {
namespace {

std::uint64_t key_of(std::uint32_t level, std::uint32_t type) { return std::uint64_t{level} << 32U | type; }

/// A line break in a name would end its line.
bool add_line(std::string& lines, const std::string& key, std::string_view name) {
    if (lines.size() >= Names::max_bytes) return false;
    lines += key + ':';
    for (const char letter : name) lines += letter == '\n' ? ' ' : letter;
    lines += '\n';
    return true;
}

}  // namespace

bool Names::add_text(std::string_view text) {
    const std::uint64_t hash = wire::profapi::hash_of(text);
    if (hashes_.contains(hash)) return true;
    if (!add_line(texts_, std::to_string(hash), text)) return false;
    hashes_.insert(hash);
    return true;
}

bool Names::add_type(std::uint32_t level, std::uint32_t type, std::string_view name) {
    if (type_name(level, type) == name) return true;
    if (!add_line(types_, std::to_string(level) + '_' + std::to_string(type), name)) return false;
    type_names_[key_of(level, type)] = name;
    return true;
}

std::string_view Names::type_name(std::uint32_t level, std::uint32_t type) const {
    const auto found = type_names_.find(key_of(level, type));
    return found == type_names_.end() ? std::string_view{} : found->second;
}

}  // namespace npupipe::collector
