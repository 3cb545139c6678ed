// What the name of a PyTorch module's class, or of a user's range, says of its place in a model.
#pragma once

#include <array>
#include <string_view>

#include "model/labels.hpp"

namespace npupipe::actors {

struct ModuleEnding {
    std::string_view ending;  ///< in lower case
    Block block;
};

/// Only the end of a name counts, since its start is often the name of the model. The first row that matches counts.
inline constexpr auto module_endings = std::to_array<ModuleEnding>({
    {"norm", Block::norm},
    {"rotaryembedding", Block::rope},
    {"rope", Block::rope},
    {"attention", Block::attention},
    {"attn", Block::attention},
    {"moe", Block::moe},
    {"moeblock", Block::moe},
    {"moelayer", Block::moe},
    {"experts", Block::moe},
    {"mlp", Block::mlp},
    {"feedforward", Block::mlp},
    {"ffn", Block::mlp},
    {"embedding", Block::embedding},
    {"embeddings", Block::embedding},
    {"head", Block::head},
    {"logitsprocessor", Block::head},
    {"sampler", Block::head},
});

/// These only hold other modules, or pieces of a compiled graph, so a row of them is no row of layers.
inline constexpr auto container_modules = std::to_array<std::string_view>({"sequential", "graphmodule"});

/// A range is a layer if its name is one of these and a number, such as "layer 3" or "model.layers.3".
inline constexpr auto layer_endings = std::to_array<std::string_view>({"layer", "layers", "block", "blocks"});

}  // namespace npupipe::actors
