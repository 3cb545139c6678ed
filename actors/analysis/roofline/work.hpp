// The arithmetic and the bytes of one call of an operator, worked out from its shapes. docs/roofline.md has the rules.
#pragma once

#include <optional>

#include "knowledge/operators.hpp"
#include "roofline/operands.hpp"

namespace npupipe::actors {

/// An axis whose length is not a multiple of what the cube cores handle best.
enum class Misfit : std::uint8_t { none, matrix, attention };

struct Work {
    std::optional<double> flops;  ///< two for each product
    double fp16_flops = 0;        ///< the FP16 arithmetic that would take the cube cores equally long
    std::optional<double> bytes;
    bool flops_are_bound = false;  ///< the true count may be lower
    bool bytes_are_bound = false;
    bool lacks_flops = false;  ///< it computes on the cube cores, but its shapes do not say how much
    Misfit misfit = Misfit::none;

    /// Adds arithmetic whose rate depends on the wider type of two operands.
    void add_flops(double more, const Operand& left, const Operand& right, bool allows_hf32);
};

/// Nothing is known if a shape is dynamic.
Work work_of(Formula formula, Tensors tensors, bool allows_hf32 = false);

// Each of these leaves `flops` empty if the operands are not as it expects.
void count_product(const Operands& operands, Work& work);
void count_grouped_product(const Operands& operands, Work& work);
void count_convolution(Formula formula, const Operands& operands, Work& work);
void count_mla_prolog(const Operands& operands, Work& work);
void count_attention(Formula formula, const Operands& operands, Work& work);
void count_sparse_attention(const Operands& operands, Work& work);

}  // namespace npupipe::actors
