// The names that stand in for a communication group where a profile has none.
#pragma once

#include <string_view>

namespace npupipe::actors {

/// At level 0, a raw capture does not say in which group a collective ran.
inline constexpr std::string_view unnamed_group = "N/A";
/// No profile says with which ranks an operator exchanges data inside its kernel.
inline constexpr std::string_view operators_group = "(inside operators)";

}  // namespace npupipe::actors
