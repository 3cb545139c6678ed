// Finds the layers among kernels. A layer is attention and then a feed-forward part; a stack is one run through a row
// of layers. A backward pass is the mirror image of a forward one, so the same rules read it from its end.
#pragma once

#include <optional>
#include <vector>

#include "model/outline.hpp"

namespace npupipe::actors {

/// Its numbers are positions of kernels.
struct FoundLayer {
    std::uint32_t begin;
    std::uint32_t end;
    std::uint32_t attention;           ///< its first such kernel
    std::uint32_t feed_forward_begin;  ///< the rest of the layer belongs to attention
    std::uint32_t feed_forward_end;
    bool has_experts;
};

enum class StackInput : std::uint8_t { unknown, tokens, image };

struct Stack {
    std::vector<FoundLayer> layers;  ///< in order of time
    std::uint32_t attentions = 1;    ///< in each layer
    bool is_backward = false;
    bool is_draft = false;
    StackInput input = StackInput::unknown;
    std::uint64_t form = 0;  ///< a hash of the roles in its second layer

    std::uint32_t begin() const { return layers.front().begin; }
    std::uint32_t end() const { return layers.back().end; }
    /// Two stacks that are alike are taken for runs of the same layers.
    bool is_like(const Stack& other) const {
        return layers.size() == other.layers.size() && attentions == other.attentions &&
               (input == other.input || input == StackInput::unknown || other.input == StackInput::unknown);
    }
    /// Whether it can be a run of the other's layers that the end of the profile cuts short.
    bool is_start_of(const Stack& other) const {
        return layers.size() < other.layers.size() && form == other.form && input == other.input &&
               input != StackInput::unknown;
    }
};

/// What lies between the end of one layer's feed-forward part and the next layer's attention.
struct LayerLead {
    int norms = 0;
    int products = 0;
    int gathers = 0;
    int embeddings = 0;
    int convolutions = 0;
    int transfers = 0;
    int replays = 0;
    int updates = 0;  ///< kernels of an optimizer
    int endings = 0;  ///< kernels that only follow a whole model: sampling or a loss

    bool operator==(const LayerLead&) const = default;
};

class StackFinder {
public:
    /// Returns them in order. They do not overlap.
    std::vector<Stack> find(ModelKernels kernels, std::vector<Landmark>& outline);

private:
    std::optional<LayerLead> usual_lead_;  ///< of the latest forward stack
};

}  // namespace npupipe::actors
