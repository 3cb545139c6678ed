// The table of known patterns: kernels that one fused kernel could replace, or that need not run at all.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "knowledge/operators.hpp"

namespace npupipe::actors {

enum class Pattern : std::uint8_t {
    none,
    rms_norm,
    layer_norm,
    rope,
    swiglu,
    gelu,
    attention,
    optimizer,
    // Each layer after the first builds these again, although they are the same in all.
    repeated_mask,
    repeated_cos_sin,
};

struct PatternFacts {
    std::string_view name;
    std::string_view replacement;
    std::string_view replacement_on_gpu;
};

/// By Pattern. The calls on an NPU are those of torch_npu 2.x.
inline constexpr auto pattern_facts = std::to_array<PatternFacts>({
    {},
    {"rms_norm", "torch_npu.npu_rms_norm", "torch.nn.functional.rms_norm"},
    {"layer_norm", "torch.nn.functional.layer_norm", "torch.nn.functional.layer_norm"},
    {"rope", "torch_npu.npu_rotary_mul", "torch.compile"},
    {"swiglu", "torch_npu.npu_swiglu", "torch.compile"},
    {"gelu", "torch_npu.npu_gelu", "torch.nn.functional.gelu"},
    {"attention", "torch_npu.npu_fusion_attention", "torch.nn.functional.scaled_dot_product_attention"},
    {"optimizer", "torch_npu.optim.NpuFusedAdamW", "torch.optim.AdamW(fused=True)"},
    {"repeated_mask", "Build the mask once, and pass it to every layer",
     "Build the mask once, and pass it to every layer"},
    {"repeated_cos_sin", "Compute cos and sin once, and pass them to every layer",
     "Compute cos and sin once, and pass them to every layer"},
});

constexpr const PatternFacts& facts_of(Pattern pattern) { return pattern_facts.at(static_cast<std::size_t>(pattern)); }
/// Such work can be dropped. Any other pattern can be fused.
constexpr bool is_repeated_work(Pattern pattern) { return pattern >= Pattern::repeated_mask; }

}  // namespace npupipe::actors
