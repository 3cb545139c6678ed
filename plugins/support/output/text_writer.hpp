// Writes escaped names, and keeps those of interned names for the next time.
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

    /// `absent` is what a null text is written as: a few letters. `max_kept_bytes` is a power of two. Once the
    /// escaped names fill it, they are all forgotten.
    TextWriter(Escape escape, std::string_view absent, std::size_t max_kept_bytes = 16 << 20);

    /// The room that `write` needs.
    static std::size_t room_for(const npupipe_text* text) {
        return 2 * chunk + (text == nullptr ? 0 : std::size_t{6} * text->size);
    }

    /// Returns the end of what it wrote.
    char* write(char* out, const npupipe_text* text) {
        if (text == nullptr) return copy(out, absent_);
        const std::size_t place = text->id & places_mask_;
        if (text->id == 0 || place >= entries_.size() || entries_[place].id != text->id)
            return escape_and_keep(out, *text);
        return copy(out, entries_[place]);
    }

private:
    /// Names are copied in pieces of this size, which needs no call and for most names no loop.
    static constexpr std::size_t chunk = 32;

    struct Entry {
        std::uint32_t id = 0;
        std::uint32_t offset = 0;
        std::uint32_t size = 0;
    };

    char* copy(char* out, Entry entry) const {
        const char* escaped = kept_.data() + entry.offset;
        std::memcpy(out, escaped, chunk);
        for (std::size_t at = chunk; at < entry.size; at += chunk) std::memcpy(out + at, escaped + at, chunk);
        return out + entry.size;
    }

    Entry keep(std::uint32_t id, std::string_view escaped);
    char* escape_and_keep(char* out, const npupipe_text& text);

    Escape escape_;
    std::size_t max_kept_bytes_;
    std::size_t places_mask_ = max_kept_bytes_ / 16 - 1;
    std::string kept_ = std::string(chunk, '\0');  ///< ends in a spare chunk, for `copy` to read into
    std::vector<Entry> entries_;                   ///< by the low bits of the text's id
    Entry absent_;
};

}  // namespace npupipe::output
