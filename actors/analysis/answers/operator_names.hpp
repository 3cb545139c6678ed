// What an operator's name says of its type, which a profile at level 0 does not record.
#pragma once

#include <algorithm>
#include <string_view>

namespace npupipe::actors {

/// Empty unless the name has one of the two forms that always hold the type. A name such as "AxpyV2115" does not say
/// where the type ends, and one that a user chose says nothing.
constexpr std::string_view type_in_name(std::string_view name) {
    if (std::count(name.begin(), name.end(), '_') != 2) return {};
    const std::size_t first = name.find('_');
    const std::size_t last = name.rfind('_');
    // The API, its kernel and the type: aclnnMul_TransposeAiCore_Transpose.
    if (name.starts_with("aclnn")) return name.substr(last + 1);
    // A conversion that the graph engine inserted, and its number: trans_TransData_12.
    const bool is_numbered = name.find_first_not_of("0123456789", last + 1) == std::string_view::npos;
    return name.starts_with("trans_") && is_numbered ? name.substr(first + 1, last - first - 1) : std::string_view{};
}

}  // namespace npupipe::actors
