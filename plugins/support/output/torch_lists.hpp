// PyTorch's shapes and stacks, which are lists with ';' between their items. torch_npu starts a line after each ';'.
#pragma once

#include <string_view>

#include "output/digits.hpp"

namespace npupipe::output {

/// Whether it is ASCII that neither JSON nor a quoted CSV cell has to escape. Stacks are long, so it has no branch.
inline bool needs_no_escape(std::string_view text) {
    unsigned char is_special = 0;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        is_special |= static_cast<unsigned char>(static_cast<int>(byte < ' ') | static_cast<int>(byte > '~') |
                                                 static_cast<int>(byte == '"') | static_cast<int>(byte == '\\'));
    }
    return is_special == 0;
}

/// Copies a list, with `line_break` after each ';'.
inline char* write_as_lines(char* out, std::string_view list, std::string_view line_break) {
    for (std::size_t end = list.find(';'); end != std::string_view::npos; end = list.find(';')) {
        out = write(write(out, list.substr(0, end + 1)), line_break);
        list.remove_prefix(end + 1);
    }
    return write(out, list);
}

}  // namespace npupipe::output
