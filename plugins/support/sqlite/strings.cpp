#include "sqlite/strings.hpp"

#include "support/characters.hpp"

namespace npupipe::sqlite {

std::string storable(std::string_view text) {
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
        const text::Character character = text::take_character(text);
        if (character.valid && character.code != 0) {
            result += character.bytes;
        } else {
            result += text::make_printable(character.bytes);
        }
    }
    return result;
}

Strings::Strings(Database& database)
    : insert_{database, "INSERT INTO STRING_IDS VALUES (?, ?)"},
      find_spilled_{database.with_temporary("spilled_strings (value TEXT PRIMARY KEY, id) WITHOUT ROWID"),
                    "SELECT id FROM spilled_strings WHERE value = ?"},
      spill_{database, "INSERT INTO spilled_strings VALUES (?, ?)"} {
    database.define("string_id", [this](std::string_view text) { return id_of(text); });
    // The vendor's are always 0 and 1, and a query may count on that.
    id_of("release");
    id_of("allocate");
}

std::int64_t Strings::id_of(std::string_view text) {
    if (const auto known = ids_.find(text); known != ids_.end()) return known->second;
    const std::string stored = storable(text);
    if (const auto known = ids_.find(stored); known != ids_.end()) return known->second;
    return add(stored);
}

std::int64_t Strings::id_of_rare(const npupipe_text* text) {
    if (text == nullptr || text->id != 0) return id_of(text);
    const std::string stored = storable({text->data, text->size});
    const auto known = ids_.find(stored);
    return known != ids_.end() ? known->second : add(stored, true);
}

std::int64_t Strings::learn(const npupipe_text& text) {
    const std::int64_t id = id_of(std::string_view{text.data, text.size});
    if (text.id != 0 && text.id < max_text_id) {
        if (text.id >= by_text_id_.size()) by_text_id_.resize(text.id + 1, unknown);
        by_text_id_[text.id] = id;
    }
    return id;
}

std::int64_t Strings::add(std::string_view text, bool is_rare) {
    constexpr std::size_t overhead = 96;  // of an entry in both containers
    if (!is_rare && kept_bytes_ < max_kept_bytes) {
        kept_bytes_ += text.size() + overhead;
        ids_.emplace(kept_.emplace_back(text), next_id_);
    } else if (const std::optional<std::int64_t> known = find_spilled_.run(text)) {
        return *known;
    } else {
        spill_.run(text, next_id_);
    }
    insert_.run(next_id_, text);
    return next_id_++;
}

}  // namespace npupipe::sqlite
