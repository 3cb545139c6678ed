// What is known of an operator from its type alone: its role in a model, its arithmetic, and whether it waits for
// ranks.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace npupipe::actors {

enum class OpRole : std::uint8_t {
    other,
    // These give a model its structure.
    product,
    convolution,
    attention,
    softmax,
    norm,
    activation,  ///< but for the next one
    silu,
    experts,  ///< the products of a mixture of experts
    routing,  ///< of tokens to experts, and back
    embedding,
    gather,
    top_k,
    sampling,
    loss,
    optimizer,
    send_receive,
    // These belong to a block wherever they are.
    communication,
    rope,
    kv_cache,
    // These only move values, or change their type.
    cast,
    layout,
    copy,
    slice,
    fill,
    // The unfused patterns are made of these.
    concat,
    add,
    sub,
    mul,
    div,
    neg,
    pow,
    sqrt,
    rsqrt,
    mean,
    variance,
    sum,
    sigmoid,
    tanh,
    erf,
    cos_sin,
    triangle,
    select,
    dropout,
    lerp,
    addcmul,
    addcdiv,
};

/// A set of roles.
class OpRoles {
public:
    constexpr OpRoles() = default;
    constexpr OpRoles(std::initializer_list<OpRole> roles) {
        for (const OpRole role : roles) add(role);
    }

    constexpr void add(OpRole role) { bits_ |= std::uint64_t{1} << static_cast<unsigned>(role); }
    constexpr bool has(OpRole role) const { return (bits_ >> static_cast<unsigned>(role) & 1U) != 0; }
    constexpr bool has_any(OpRoles others) const { return (bits_ & others.bits_) != 0; }
    constexpr std::uint64_t bits() const { return bits_; }

private:
    std::uint64_t bits_ = 0;
};

/// How an operator's arithmetic and bytes follow from its shapes.
enum class Formula : std::uint8_t {
    none,  ///< no arithmetic is counted, and every tensor is moved once
    product,
    grouped_product,
    convolution,
    convolution_input_grad,
    convolution_filter_grad,
    attention,
    attention_grad,
    inference_attention,
    sparse_attention,
    indexer,
    mla_prolog,
    gather,
    scatter,
    fill,
    opaque,  ///< its shapes do not tell its bytes
};

/// The part of serving that an attention kernel is made for.
enum class Phase : std::uint8_t { any, prefill, decode };

struct OperatorKnowledge {
    OpRole role = OpRole::other;
    Formula formula = Formula::none;
    Phase phase = Phase::any;
    bool is_backward = false;
    /// Such a kernel lasts until the slowest rank has come, so neither its time nor its counters show its own work.
    bool waits_for_ranks = false;
};

/// It searches a table, so ask once for each type and not for each task.
OperatorKnowledge knowledge_of(std::string_view type);

/// The same for a kernel. `type` is empty if the profile does not give it; the name often holds it then.
OperatorKnowledge knowledge_of(std::string_view name, std::string_view type);

inline bool waits_for_ranks(std::string_view type) { return knowledge_of(type).waits_for_ranks; }

}  // namespace npupipe::actors
