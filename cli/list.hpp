// `npupipe list`: the component types and their options, as text.
#pragma once

#include <npupipe/types.hpp>

#include <string>
#include <vector>

namespace npupipe::cli {

/// A line for each type.
std::string list_types(const std::vector<TypeInfo>& types);

/// One type with its options.
std::string list_options(const TypeInfo& type);

/// A reference page in Markdown.
std::string list_reference(const std::vector<TypeInfo>& types);

}  // namespace npupipe::cli
