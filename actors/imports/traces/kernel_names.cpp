#include "traces/kernel_names.hpp"

#include <algorithm>
#include <array>

#include "support/parsing.hpp"

namespace npupipe::imports {
namespace {

/// "norm" for "_ZN5aiter4normIfEEvPT_", where each part of the name follows its length. Empty for any other text.
std::string_view mangled_function(std::string_view kernel) {
    if (!kernel.starts_with("_Z")) return {};
    const bool is_nested = kernel.starts_with("_ZN");
    kernel.remove_prefix(is_nested ? 3 : 2);
    std::string_view part;
    while (part.empty() || is_nested) {
        if (kernel.starts_with('L')) kernel.remove_prefix(1);  // it is static
        const std::size_t digits = std::min(kernel.find_first_not_of("0123456789"), kernel.size());
        const std::size_t length = text::number<std::size_t>(kernel.substr(0, digits)).value_or(0);
        if (length == 0 || length > kernel.size() - digits) break;
        part = kernel.substr(digits, length);
        kernel.remove_prefix(digits + length);
    }
    return part;
}

/// PyTorch, CUTLASS and Composable Kernel run many different operations through these few functions.
bool applies_another(std::string_view function) {
    return function.find("elementwise_kernel") != std::string_view::npos || function == "kentry" ||
           function == "reduce_kernel" || function == "multi_tensor_apply_kernel" || function == "Kernel" ||
           function == "Kernel2";
}

bool names_an_operation(std::string_view word) {
    if (word.starts_with("gpu_kernel") || word.ends_with("UnaryFunctor") || word == "BinaryFunctor") return false;
    constexpr std::array<std::string_view, 6> parts{"Functor", "_functor", "Kernel", "_kernel", "Ops", "cutlass_"};
    return std::any_of(parts.begin(), parts.end(),
                       [&](std::string_view part) { return word.find(part) != std::string_view::npos; });
}

}  // namespace

std::string_view function_name(std::string_view kernel) {
    if (const std::string_view mangled = mangled_function(kernel); !mangled.empty()) return mangled;
    constexpr std::string_view unnamed = "(anonymous namespace)::";
    std::size_t start = 0;
    std::size_t end = 0;
    while (end < kernel.size() && kernel[end] != '<') {
        if (kernel.substr(end).starts_with(unnamed)) {
            start = end += unnamed.size();
        } else if (kernel[end] == '(') {
            break;
        } else {
            ++end;
            if (kernel[end - 1] == ':' || kernel.substr(0, end) == "void ") start = end;
        }
    }
    const std::string_view name = text::trimmed(kernel.substr(start, end - start));
    return name.empty() ? kernel : name;
}

std::string_view kernel_type(std::string_view kernel) {
    const std::string_view function = function_name(kernel);
    if (!applies_another(function)) return function;
    if (kernel.starts_with("_Z")) return kernel;  // the operation is somewhere in its mangled arguments
    for (std::string_view rest = kernel.substr(std::min(kernel.find('<'), kernel.size())); !rest.empty();) {
        const std::string_view word = rest.substr(0, rest.find_first_of("<>(){},: &*"));
        if (names_an_operation(word)) return word;
        rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    }
    return function;
}

}  // namespace npupipe::imports
