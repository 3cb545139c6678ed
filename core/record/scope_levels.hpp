// What tells the spans of the scope profiler, live or from a dump, from a capture's and from each other.
#pragma once

#include <npupipe/plugin.h>

#include <array>
#include <cstdint>
#include <string_view>

namespace npupipe::actors {

/// A span's `level`.
enum class ScopeLevel : std::uint8_t { scope, launch, instant, step, device, model, acl, node, communication, runtime };

inline constexpr std::array<std::string_view, 10> scope_level_names{
    "scope", "launch", "instant", "step", "device", "model", "acl", "node", "communication", "runtime"};

constexpr std::string_view name_of(ScopeLevel level) { return scope_level_names[static_cast<std::size_t>(level)]; }

/// Stands in for a name that is past the limits.
inline constexpr std::string_view refused_scope_name = "(name past the limits)";

/// Correlation ids count on from these, clear of a capture's, and small enough for a reader that uses doubles.
inline constexpr std::uint64_t host_scope_ids = 1'000'000'000'000'000;
inline constexpr std::uint64_t dump_scope_ids = 2 * host_scope_ids;

inline bool is_from_scope_profiler(const npupipe_span& span) { return span.correlation_id > host_scope_ids; }

}  // namespace npupipe::actors
