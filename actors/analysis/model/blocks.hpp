// Gives kernels their blocks, by their own roles and by their places in and between the layers.
#pragma once

#include "model/stacks.hpp"

namespace npupipe::actors {

void label_blocks(const Stack& stack, ModelKernels kernels);

/// For the kernels between two stacks. `next` is null if no stack follows them.
void label_blocks_between(ModelKernels between, bool follows_forward_stack, const Stack* next);

}  // namespace npupipe::actors
