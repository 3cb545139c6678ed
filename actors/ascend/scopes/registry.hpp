// The scope profiler's strings. They belong to the process, and are never freed.
#pragma once

#include <npupipe/scopes.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "record/scope_levels.hpp"

namespace npupipe::scopes::detail {

struct Text {
    std::string_view text;
    std::uint32_t index;  ///< small and unique, so that it can index a cache
    const Text* next;     ///< in its bucket
};

}  // namespace npupipe::scopes::detail

namespace npupipe::actors {

using ScopeText = scopes::detail::Text;

inline constexpr std::size_t max_scope_name_bytes = 4096;
/// With 64 bytes for each name besides its text.
inline constexpr std::size_t max_scope_registry_bytes = 64 << 20;

inline constexpr ScopeText refused_scope_text{refused_scope_name, 0, nullptr};

/// Takes no lock, and allocates only for new text. It works before `main` and after it.
const ScopeText* register_scope_text(std::string_view text) noexcept;

}  // namespace npupipe::actors
