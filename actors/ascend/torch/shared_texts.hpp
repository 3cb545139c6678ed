// Holds one copy of each text for as long as it is in use. Shapes and call stacks repeat, but can be too varied to
// intern.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "record/names.hpp"

namespace npupipe::actors {

class SharedTexts {
public:
    /// The first texts are interned all the same, so that no record needs a copy and a sink escapes each only once.
    static constexpr std::size_t max_interned_bytes = 1 << 20;

    struct Use {
        std::size_t count = 0;
        core::Name interned = nullptr;
    };
    /// Null stands for a text with null data.
    using Text = std::pair<const std::string, Use>*;

    explicit SharedTexts(core::Names& names) : names_{names} {}

    static std::string_view view(Text text) { return text == nullptr ? std::string_view{} : text->first; }
    /// The text for a record of the batch that has this arena.
    static const npupipe_text* in(core::Arena& arena, Text text) {
        if (text == nullptr) return nullptr;
        return text->second.interned != nullptr ? text->second.interned : arena.text(text->first);
    }

    Text acquire(std::string_view text) {
        if (text.data() == nullptr) return nullptr;
        auto found = uses_.find(text);
        if (found == uses_.end()) {
            found = uses_.emplace(text, Use{0, intern(text)}).first;
            bytes_ += text.size();
        }
        ++found->second.count;
        return &*found;
    }

    void release(Text text) {
        if (text == nullptr || --text->second.count > 0 || text->second.interned != nullptr) return;
        bytes_ -= text->first.size();
        uses_.erase(uses_.find(text->first));
    }

    std::size_t bytes() const { return bytes_; }

private:
    struct Hash : std::hash<std::string_view> {
        using is_transparent = void;
    };

    core::Name intern(std::string_view text) {
        constexpr std::size_t overhead = 128;
        if (interned_bytes_ + text.size() + overhead > max_interned_bytes) return nullptr;
        interned_bytes_ += text.size() + overhead;
        return names_.try_intern(text);
    }

    core::Names& names_;
    std::unordered_map<std::string, Use, Hash, std::equal_to<>> uses_;
    std::size_t bytes_ = 0;
    std::size_t interned_bytes_ = 0;
};

}  // namespace npupipe::actors
