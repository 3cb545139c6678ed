// STRING_IDS: every text once, numbered in the order in which it was first asked for.
#pragma once

#include <npupipe/plugin.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "sqlite/database.hpp"

namespace npupipe::sqlite {

/// Spells a zero byte, and one that is not valid UTF-8, as \xNN. Readers cut text at the first, and refuse the second.
std::string storable(std::string_view text);

class Strings {
public:
    /// Also gives SQL the function string_id(text).
    explicit Strings(Database& database);
    Strings(const Strings&) = delete;
    Strings& operator=(const Strings&) = delete;

    std::int64_t id_of(std::string_view text);

    /// No text is "N/A".
    std::int64_t id_of(const npupipe_text* text) {
        if (text == nullptr) return absent();
        const bool is_known = text->id < by_text_id_.size() && by_text_id_[text->id] != unknown;
        return is_known ? by_text_id_[text->id] : learn(*text);
    }

    /// For a text that seldom comes again, such as the name of a collective's run. It takes no memory.
    std::int64_t id_of_rare(const npupipe_text* text);

    std::int64_t absent() { return constant(absent_, "N/A"); }
    std::int64_t empty() { return constant(empty_, ""); }

private:
    /// Past so much, texts are looked up in a temporary table.
    static constexpr std::size_t max_kept_bytes = 4 << 20;
    static constexpr std::size_t max_text_id = 1 << 19;
    static constexpr std::int64_t unknown = -1;

    std::int64_t constant(std::int64_t& id, std::string_view text) { return id != unknown ? id : id = id_of(text); }
    std::int64_t learn(const npupipe_text& text);
    std::int64_t add(std::string_view text, bool is_rare = false);

    Statement insert_;
    Statement find_spilled_;
    Statement spill_;
    std::deque<std::string> kept_;  ///< what the keys of `ids_` point into
    boost::unordered_flat_map<std::string_view, std::int64_t> ids_;
    std::vector<std::int64_t> by_text_id_;
    std::size_t kept_bytes_ = 0;
    std::int64_t next_id_ = 0;
    std::int64_t absent_ = unknown;
    std::int64_t empty_ = unknown;
};

}  // namespace npupipe::sqlite
