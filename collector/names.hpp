// Every name that the process has registered, as the lines of the two dictionaries. Each session needs them all.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace npupipe::collector {

class Names {
public:
    /// Of each dictionary.
    static constexpr std::size_t max_bytes = 64 << 20;

    /// These return false if there is no room.
    bool add_text(std::string_view text);
    bool add_type(std::uint32_t level, std::uint32_t type, std::string_view name);

    /// They only grow.
    const std::string& texts() const { return texts_; }
    const std::string& types() const { return types_; }
    /// Empty if it has none.
    std::string_view type_name(std::uint32_t level, std::uint32_t type) const;

private:
    std::string texts_;
    std::string types_;
    std::unordered_set<std::uint64_t> hashes_;
    std::unordered_map<std::uint64_t, std::string> type_names_;
};

}  // namespace npupipe::collector
