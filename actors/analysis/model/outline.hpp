// Finds the known patterns among kernels, and reduces the kernels to the few that give a model its structure.
#pragma once

#include <vector>

#include "model/kernel.hpp"

namespace npupipe::actors {

/// A kernel, or a whole pattern, that matters for the structure. A pattern has the role of its fused kernel.
struct Landmark {
    std::uint32_t at;    ///< the kernel's position
    std::uint32_t from;  ///< that of the first kernel of its pattern
    OpRole role;
    bool is_backward;
};

/// Gives each kernel its pattern, and replaces the contents of `outline` with the landmarks, in order.
void draw_outline(ModelKernels kernels, std::vector<Landmark>& outline);

}  // namespace npupipe::actors
