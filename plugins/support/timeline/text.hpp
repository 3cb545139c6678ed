// Text on its way to a trace, and how it is spelt there.
#pragma once

#include <npupipe/records.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace npupipe::timeline {

/// Any bytes. It owns nothing.
class Text {
public:
    constexpr Text() = default;
    /// Only for literals. It is not consteval, which crashes Clang 14.
    constexpr Text(const char* literal) : bytes_{literal}, is_lasting_{true} {}
    Text(const npupipe_text* text) : bytes_{to_string_view(text)}, is_lasting_{text == nullptr || text->id != 0} {}

    static Text lasting(std::string_view bytes) { return {bytes, true}; }
    static Text passing(std::string_view bytes) { return {bytes, false}; }

    constexpr std::string_view bytes() const { return bytes_; }
    constexpr bool empty() const { return bytes_.empty(); }
    /// If so it stays where it is for the whole run, and no other text begins there: its address can key a cache.
    bool is_lasting() const { return is_lasting_; }

private:
    Text(std::string_view bytes, bool is_lasting) : bytes_{bytes}, is_lasting_{is_lasting} {}

    std::string_view bytes_;
    bool is_lasting_ = false;
};

inline constexpr std::size_t max_text = 16 << 10;

/// Valid UTF-8 on one line, with \xNN for each byte that is not. Past `most` bytes it is cut, and ends in an ellipsis.
std::string spell(std::string_view bytes, std::size_t most = max_text);

}  // namespace npupipe::timeline
