#include "answers/shapes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "record/names.hpp"

namespace npupipe::actors {
namespace {

std::span<const std::uint32_t> shape_of(const npupipe_tensor& tensor) { return {tensor.shape, tensor.rank}; }

double product(std::span<const std::uint32_t> sizes) {
    double elements = 1;
    for (const std::uint32_t size : sizes) elements *= size;
    return elements;
}

/// The first number in a type's name is its width, as in FLOAT16 or DT_FLOAT8_E5M2. An absent input's type has none.
unsigned bits_of(std::string_view type) {
    if (type.starts_with("BOOL")) return 8;
    if (type == "FLOAT") return 32;
    if (type == "DOUBLE") return 64;
    const std::size_t digits = type.find_first_of("0123456789");
    unsigned bits = 0;
    if (digits == 0) return 0;  // the number of an unknown type
    for (std::size_t i = digits; i < type.size() && std::isdigit(type[i]) != 0; ++i) bits = 10 * bits + (type[i] - '0');
    return bits;
}

/// A dynamic size is -1 or -2.
bool is_known(const npupipe_tensor& tensor) {
    return std::all_of(tensor.shape, tensor.shape + tensor.rank, [](std::uint32_t size) { return size <= INT32_MAX; });
}

/// The elements of one matrix of a batch. A fractal format spreads a matrix over four dimensions.
double matrix_elements(const npupipe_tensor& tensor) {
    const std::size_t rank = core::view(tensor.format).starts_with("FRACTAL") ? 4 : 2;
    return tensor.rank < rank ? 0 : product(shape_of(tensor).last(rank));
}

/// Such as MatMulV2, BatchMatMul and QuantBatchMatmulV3. A grouped or fused one has other operands.
bool is_matrix_product(std::string_view type) {
    for (const std::string_view prefix : {"Weight", "Quant", "Batch"}) {
        if (type.starts_with(prefix)) type.remove_prefix(prefix.size());
    }
    if (type.size() > 2 && type[type.size() - 2] == 'V') type.remove_suffix(2);
    return type == "MatMul" || type == "Matmul" || type == "Gemm" || type == "GEMM";
}

}  // namespace

std::uint64_t hash_of(Tensors tensors) {
    std::uint64_t hash = 0;
    for (const npupipe_tensor& tensor : tensors) {
        std::uint64_t own = tensor.data_type == nullptr ? 0 : tensor.data_type->id;
        for (const std::uint32_t size : shape_of(tensor)) own = (own * 0x9E3779B97F4A7C15 + 1) ^ size;
        hash = (hash ^ (hash >> 29U) ^ own) * 0xBF58476D1CE4E5B9 + tensor.is_output + 1;
    }
    return hash == 0 ? 1 : hash;
}

[[gnu::noinline]] std::string input_shapes(Tensors tensors) {
    std::string text;
    for (const npupipe_tensor& tensor : tensors) {
        if (tensor.is_output == 0) text += fmt::format("{};", fmt::join(shape_of(tensor), ","));
    }
    return text.substr(0, text.size() - 1);
}

[[gnu::noinline]] std::optional<double> bytes_of(Tensors tensors) {
    if (tensors.empty() || !std::all_of(tensors.begin(), tensors.end(), is_known)) return std::nullopt;
    double bits = 0;
    for (const npupipe_tensor& tensor : tensors)
        bits += product(shape_of(tensor)) * bits_of(core::view(tensor.data_type));
    return bits / 8;
}

/// The record does not say which operand is transposed, but (M K)(K N) / (M N) is the square of K either way.
[[gnu::noinline]] std::optional<double> flops_of(std::string_view op_type, Tensors tensors) {
    const auto result = std::find_if(tensors.begin(), tensors.end(), [](const auto& t) { return t.is_output != 0; });
    if (result == tensors.end() || result - tensors.begin() < 2 || !is_matrix_product(op_type)) return std::nullopt;
    if (!std::all_of(tensors.begin(), tensors.end(), is_known) || matrix_elements(*result) == 0) return std::nullopt;
    const double depth =
        std::sqrt(matrix_elements(tensors[0]) * matrix_elements(tensors[1]) / matrix_elements(*result));
    if (depth == 0) return std::nullopt;
    return 2 * depth * product(shape_of(*result));
}

}  // namespace npupipe::actors
