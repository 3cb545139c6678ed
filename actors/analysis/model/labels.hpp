// Where a kernel belongs in the model.
#pragma once

#include <npupipe/plugin.h>

#include <array>
#include <cstdint>
#include <string_view>

#include "knowledge/patterns.hpp"

namespace npupipe::actors {

enum class Block : std::uint8_t { other, attention, mlp, moe, norm, rope, embedding, head, optimizer, communication };

inline constexpr auto block_names = std::to_array<std::string_view>(
    {"other", "attention", "mlp", "moe", "norm", "rope", "embedding", "head", "optimizer", "communication"});

constexpr std::string_view name_of(Block block) { return block_names.at(static_cast<std::size_t>(block)); }

enum class LayerKind : std::uint8_t {
    none,  ///< the kernel is in no layer
    dense,
    moe,
    draft,  ///< a single layer that runs after the model has chosen a token, to guess further ones
    other,  ///< a recorded module with neither attention nor experts
    dense_backward,
    moe_backward,
};

inline constexpr auto layer_kind_names =
    std::to_array<std::string_view>({"", "dense", "moe", "draft", "other", "dense backward", "moe backward"});

constexpr std::string_view name_of(LayerKind kind) { return layer_kind_names.at(static_cast<std::size_t>(kind)); }

struct Label {
    std::uint32_t step = NPUPIPE_NONE;
    // These two mean something only in a layer.
    std::uint16_t layer = 0;  ///< its place in the model, which is the same forward and backward
    std::uint16_t pass = 0;   ///< which run through the layers this is in its step, from 0
    LayerKind layer_kind = LayerKind::none;
    Block block = Block::other;
    Pattern pattern = Pattern::none;
    bool starts_pattern = false;  ///< the pattern's other kernels follow on the same stream

    bool is_in_layer() const { return layer_kind != LayerKind::none; }
    bool is_backward() const { return layer_kind >= LayerKind::dense_backward; }
};

}  // namespace npupipe::actors
