// Holds one copy of each text for as long as it is in use. Shapes and call stacks repeat, but are too varied to intern.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace npupipe::actors {

class SharedTexts {
public:
    /// A text and the number of its uses. Null stands for a text with null data.
    using Text = std::pair<const std::string, std::size_t>*;

    static std::string_view view(Text text) { return text == nullptr ? std::string_view{} : text->first; }

    Text acquire(std::string_view text) {
        if (text.data() == nullptr) return nullptr;
        auto found = uses_.find(text);
        if (found == uses_.end()) {
            found = uses_.emplace(text, 0).first;
            bytes_ += text.size();
        }
        ++found->second;
        return &*found;
    }

    void release(Text text) {
        if (text == nullptr || --text->second > 0) return;
        bytes_ -= text->first.size();
        uses_.erase(uses_.find(text->first));
    }

    std::size_t bytes() const { return bytes_; }

private:
    struct Hash : std::hash<std::string_view> {
        using is_transparent = void;
    };

    std::unordered_map<std::string, std::size_t, Hash, std::equal_to<>> uses_;
    std::size_t bytes_ = 0;
};

}  // namespace npupipe::actors
