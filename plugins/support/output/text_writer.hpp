// Writes escaped names, escaping each interned one only once.
#pragma once

#include <npupipe/plugin.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace npupipe::output {

class TextWriter {
public:
    /// Returns at most six bytes for each of the text's, and three more.
    using Escape = std::string (*)(std::string_view text);

    /// `absent` is what a null text is written as: a few letters.
    TextWriter(Escape escape, std::string_view absent);

    /// The room that `write` needs.
    static std::size_t room_for(const npupipe_text* text) {
        return 2 * chunk + (text == nullptr ? 0 : std::size_t{6} * text->size);
    }

    /// Returns the end of what it wrote.
    char* write(char* out, const npupipe_text* text) {
        if (text == nullptr) return copy(out, absent_);
        if (text->id >= entries_.size() || entries_[text->id].size == 0) return escape_and_keep(out, *text);
        return copy(out, entries_[text->id]);
    }

private:
    /// Names are copied in pieces of this size, which needs no call and for most names no loop.
    static constexpr std::size_t chunk = 32;
    /// Past this much, names are escaped each time they are written.
    static constexpr std::size_t max_kept_bytes = 16 << 20;
    static constexpr std::size_t max_kept_id = 1 << 22;

    struct Entry {
        std::uint32_t offset = 0;
        std::uint32_t size = 0;  ///< 0 until it is kept
    };

    char* copy(char* out, Entry entry) const {
        const char* escaped = kept_.data() + entry.offset;
        std::memcpy(out, escaped, chunk);
        for (std::size_t at = chunk; at < entry.size; at += chunk) std::memcpy(out + at, escaped + at, chunk);
        return out + entry.size;
    }

    Entry keep(std::string_view escaped);
    char* escape_and_keep(char* out, const npupipe_text& text);

    Escape escape_;
    std::string kept_ = std::string(chunk, '\0');  ///< ends in a spare chunk, for `copy` to read into
    std::vector<Entry> entries_;                   ///< by text id
    Entry absent_;
};

}  // namespace npupipe::output
