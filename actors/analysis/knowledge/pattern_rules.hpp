// The ways in which programs spell each known pattern, as the roles of the kernels on one stream.
#pragma once

#include <array>

#include "knowledge/patterns.hpp"

namespace npupipe::actors {

struct PatternPart {
    enum class Times : std::uint8_t { once, optional, any };

    OpRoles roles;  ///< the kernel has one of them. A list of parts ends at one without any
    Times times = Times::once;
    bool is_replaced = true;  ///< otherwise the kernel must be there, but it stays
};

/// A rule is tried at each kernel that has its key role. The parts lead away from that kernel, in both directions.
struct PatternRule {
    Pattern pattern;
    OpRole key;
    std::array<PatternPart, 8> before;
    std::array<PatternPart, 5> after;
    OpRoles first;  ///< one more kernel belongs to it, if that comes just before and has such a role
    OpRoles last;
};

/// Such kernels may stand between any two parts.
inline constexpr OpRoles pattern_glue{OpRole::cast, OpRole::layout, OpRole::copy, OpRole::slice, OpRole::fill};

namespace pattern_table {

using enum OpRole;

constexpr PatternPart one(OpRoles roles) { return {roles}; }
constexpr PatternPart maybe(OpRoles roles) { return {roles, PatternPart::Times::optional}; }
constexpr PatternPart many(OpRoles roles) { return {roles, PatternPart::Times::any}; }
constexpr PatternPart staying(PatternPart part) { return {part.roles, part.times, false}; }

// A GPU subtracts with its kernel for adding.
inline constexpr OpRoles minus{sub, add};
inline constexpr OpRoles square{pow, mul};
inline constexpr OpRoles conversion{cast, copy};

/// The first rule that matches counts.
// clang-format off
inline constexpr auto rules = std::to_array<PatternRule>({
    // (x - mean(x)) * rsqrt(mean((x - mean(x)) ** 2) + eps) * weight + bias
    {Pattern::layer_norm, rsqrt, {maybe({add}), one({mean}), one(square), one(minus), one({mean})},
     {maybe({sub}), one({mul}), maybe({mul}), maybe({add})}, conversion},
    {Pattern::layer_norm, sqrt, {maybe({add}), maybe(minus), one({mean}), one(square), one(minus), one({mean})},
     {one({div}), maybe({mul}), maybe({add})}, conversion},
    {Pattern::layer_norm, rsqrt, {many(minus), one({variance}), maybe({sub}), maybe({mean})},
     {maybe({sub}), one({mul}), maybe({mul}), maybe({add})}, conversion},
    {Pattern::layer_norm, sqrt, {many(minus), one({variance}), maybe({sub}), maybe({mean})},
     {one({div}), maybe({mul}), maybe({add})}, conversion},
    // x * rsqrt(mean(x ** 2) + eps) * weight, where the weight may be 1 + w
    {Pattern::rms_norm, rsqrt, {maybe({add}), one({mean}), one(square)},
     {one({mul}), one({add}), one({mul})}, conversion, {cast}},
    {Pattern::rms_norm, rsqrt, {maybe({add}), one({mean}), one(square)}, {maybe({mul}), maybe({mul})}, conversion},
    {Pattern::rms_norm, sqrt, {maybe({add}), one({mean}), one(square)},
     {maybe({add}), one({div}), maybe({mul})}, conversion},
    // x * cos + cat(-x2, x1) * sin, in either order; and cat(x1 * cos - x2 * sin, x2 * cos + x1 * sin)
    {Pattern::rope, neg, {}, {one({concat}), one({mul}), one({mul}), one({add})}},
    {Pattern::rope, neg, {one({mul})}, {one({concat}), one({mul}), one({add})}, {layout}},
    {Pattern::rope, concat, {one({add}), one({mul}), one({mul}), one(minus), one({mul}), one({mul})}, {}},
    // silu(gate(x)) * up(x), where the second product may run in between
    {Pattern::swiglu, silu, {staying(one({product, experts}))}, {staying(maybe({product, experts})), one({mul})}},
    // 0.5 * x * (1 + tanh(a * (x + b * x ** 3))); 0.5 * x * (1 + erf(x / a)); and x * sigmoid(1.702 * x)
    {Pattern::gelu, tanh, {one({mul}), one({add}), one({mul}), one(square), many({mul})}, {one({add}), one({mul})}},
    {Pattern::gelu, erf, {one({div, mul}), maybe({mul})}, {one({add}), one({mul}), maybe({mul})}},
    {Pattern::gelu, sigmoid, {one({mul}), staying(one({product}))}, {one({mul}), staying(one({product}))}},
    // softmax(q @ k * scale + mask) @ v. The projection after it tells it from a router or a classifier
    {Pattern::attention, softmax, {many({add, sub, mul, div, select, triangle, tanh, neg, gather, embedding, other}),
                                   one({product})},
     {many({dropout, mul, select}), one({product}), staying(one({product}))}},
    // Adam, one tensor at a time
    {Pattern::optimizer, addcdiv,
     {maybe({add}), maybe({div, mul}), one({sqrt}), one({addcmul}), maybe({mul}), maybe({lerp, add}), many({mul})}, {}},
    {Pattern::repeated_mask, triangle, {}, {}, {fill}},
    {Pattern::repeated_cos_sin, cos_sin, {}, {maybe({mul})}, {}, {cast}},
});
// clang-format on

}  // namespace pattern_table
}  // namespace npupipe::actors
