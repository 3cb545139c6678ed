// An operator's tensors, as the formulas for its work read them.
#pragma once

#include <algorithm>
#include <cctype>
#include <vector>

#include "answers/shapes.hpp"
#include "record/names.hpp"

namespace npupipe::actors {

class Operand {
public:
    explicit Operand(const npupipe_tensor& tensor) : tensor_{&tensor} {}

    std::size_t rank() const { return tensor_->rank; }
    std::span<const std::uint32_t> shape() const { return {tensor_->shape, tensor_->rank}; }
    double size(std::size_t axis) const { return tensor_->shape[axis]; }
    /// 1 is the last axis.
    double size_from_end(std::size_t place) const { return size(rank() - place); }
    std::string_view type() const { return core::view(tensor_->data_type); }
    std::string_view format() const { return core::view(tensor_->format); }

    /// A dynamic size is -1 or -2.
    bool is_known() const {
        return std::all_of(shape().begin(), shape().end(), [](std::uint32_t size) { return size <= INT32_MAX; });
    }
    bool is_index() const { return type() == "INT32" || type() == "INT64"; }
    bool has_shape_of(const Operand& other) const {
        return std::equal(shape().begin(), shape().end(), other.shape().begin(), other.shape().end());
    }
    /// Whether its last four axes are one matrix, in tiles of 16 rows. Some tables have no formats.
    bool is_tiled() const {
        if (rank() < 4) return false;
        if (!format().empty()) return format().starts_with("FRACTAL");
        return size_from_end(2) == 16 && size_from_end(1) >= 8 && size_from_end(1) <= 64;
    }

    double elements() const { return elements_of_last(rank()); }
    double elements_of_last(std::size_t axes) const {
        double count = 1;
        for (const std::uint32_t size : shape().last(axes)) count *= size;
        return count;
    }
    double bytes() const { return elements() * bits() / 8; }

    /// The first number in a type's name is its width, as in FLOAT16 or DT_FLOAT8_E5M2. An absent input's type has
    /// none.
    unsigned bits() const {
        const std::string_view name = type();
        if (name.starts_with("BOOL")) return 8;
        if (name == "FLOAT") return 32;
        if (name == "DOUBLE") return 64;
        const std::size_t digits = name.find_first_of("0123456789");
        if (digits == 0) return 0;  // the number of an unknown type
        unsigned width = 0;
        for (std::size_t i = digits; i < name.size() && std::isdigit(static_cast<unsigned char>(name[i])) != 0; ++i)
            width = 10 * width + static_cast<unsigned>(name[i] - '0');
        return width;
    }

private:
    const npupipe_tensor* tensor_;
};

/// An absent optional input has an empty place in some tables and none in others. So only the first few inputs, which
/// are required, can be told by their place.
struct Operands {
    std::vector<Operand> inputs;
    std::vector<Operand> outputs;
    bool allows_hf32 = false;
};

inline double total_bytes(std::span<const Operand> operands) {
    double bytes = 0;
    for (const Operand& operand : operands) bytes += operand.bytes();
    return bytes;
}

}  // namespace npupipe::actors
