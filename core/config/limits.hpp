// The bounds on a configuration. Each is far above real use, and passing one is refused at once.
#pragma once

#include <cstddef>

namespace npupipe::core::limit {

inline constexpr std::size_t file_bytes = 262'144;
inline constexpr std::size_t nesting = 16;
inline constexpr std::size_t elements = 8192;    ///< keys and values in a file, with its aliases expanded
inline constexpr std::size_t text_bytes = 4096;  ///< the longest path on Linux
inline constexpr std::size_t key_bytes = 128;
inline constexpr std::size_t components = 256;

}  // namespace npupipe::core::limit
