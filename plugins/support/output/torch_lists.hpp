// PyTorch's shapes and stacks, which are lists with ';' between their items. torch_npu starts a line after each ';'.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace npupipe::output {

/// Whether it is ASCII that neither JSON nor a quoted CSV cell has to escape. Stacks are long, so it takes 16 bytes at
/// a time.
inline bool needs_no_escape(std::string_view text) {
    using Bytes = signed char __attribute__((vector_size(16)));
    if (text.size() < sizeof(Bytes)) {
        return std::all_of(text.begin(), text.end(),
                           [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
    }
    Bytes special{};
    for (std::size_t at = 0; at < text.size(); at += sizeof(Bytes)) {
        Bytes bytes;  // one above 127 is negative
        std::memcpy(&bytes, text.data() + std::min(at, text.size() - sizeof bytes), sizeof bytes);
        special |= (bytes < ' ') | (bytes > '~') | (bytes == '"') | (bytes == '\\');
    }
    std::array<std::uint64_t, 2> halves{};
    std::memcpy(halves.data(), &special, sizeof special);
    return (halves[0] | halves[1]) == 0;
}

/// The list with `line_break` after each ';'.
inline std::string as_lines(std::string_view list, std::string_view line_break) {
    std::string lines;
    lines.reserve(list.size() + list.size() / 4);
    for (std::size_t end = list.find(';'); end != std::string_view::npos; end = list.find(';')) {
        lines.append(list.substr(0, end + 1)).append(line_break);
        list.remove_prefix(end + 1);
    }
    lines += list;
    return lines;
}

}  // namespace npupipe::output
