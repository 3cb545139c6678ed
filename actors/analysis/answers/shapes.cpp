#include "answers/shapes.hpp"

#include <fmt/format.h>

#include "record/names.hpp"

namespace npupipe::actors {
namespace {

std::span<const std::uint32_t> shape_of(const npupipe_tensor& tensor) { return {tensor.shape, tensor.rank}; }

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

}  // namespace npupipe::actors
