// Reads the layers of one direction from an outline. Its positions are those of landmarks, and not of kernels.
#pragma once

#include "model/stacks.hpp"

namespace npupipe::actors {

struct OutlinedLayer {
    std::size_t first = 0;                 ///< usually its first norm
    std::size_t attention = 0;             ///< its first
    std::size_t feed_forward = 0;          ///< the norm that opens that part, or else its first product
    std::size_t last_product = 0;          ///< of that part
    std::optional<std::size_t> next_norm;  ///< which follows that part directly
    std::uint32_t attentions = 1;
    bool has_experts = false;
    LayerLead lead;
    bool starts_stack = false;
};

/// `usual_lead` serves a layer that has no neighbour to show where it starts. The first layer starts a stack.
std::vector<OutlinedLayer> read_layers(std::span<const Landmark> outline, ModelKernels kernels,
                                       const std::optional<LayerLead>& usual_lead);

}  // namespace npupipe::actors
