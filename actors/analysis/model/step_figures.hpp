// The figures of one step, and the evidence for its kind.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/kernel.hpp"
#include "model/results.hpp"

namespace npupipe::actors {

struct StepFigures {
    ModelStep step;
    Stretch stretch;
    std::int64_t kernels;
    std::int64_t pause_ns;    ///< before its first kernel
    std::int64_t longest_ns;  ///< of its kernels
    core::Name longest;
    std::uint32_t tokens;                                       ///< 0 if unknown
    std::array<std::uint16_t, layer_kind_names.size()> layers;  ///< how many different ones, by LayerKind
    bool is_inside;

    /// Whether it counts in the figures of its kind.
    bool counts() const { return is_inside && !step.is_cut; }
    /// Of the model, so that a layer which runs forward and backward counts once.
    std::int64_t layer_count() const;
    /// Such as "3 dense, 58 moe".
    std::string layers_in_words() const;
};

/// What a step's kernels say of its kind.
class KindEvidence {
public:
    void add(const ModelKernel& kernel) {
        roles_.add(kernel.role());
        if (kernel.known.is_backward || kernel.rows != 0 || kernel.label.block == Block::attention) note(kernel);
    }

    /// "training", "prefill", "decode", or nothing.
    std::string_view kind() const;
    /// It is the same for steps that are alike.
    std::uint64_t signature(std::int64_t layers) const;
    std::uint32_t tokens() const { return tokens_; }
    /// Whether it has chosen tokens or updated weights, as a step does at its end.
    bool has_ending() const { return roles_.has_any({OpRole::sampling, OpRole::optimizer}); }

private:
    void note(const ModelKernel& kernel);

    OpRoles roles_;
    core::Name attention_ = nullptr;  ///< the first such kernel
    std::uint32_t tokens_ = 0;        ///< that go into the layers
    std::uint32_t sequences_ = 0;     ///< for which a token is chosen
    bool has_backward_ = false;
    bool has_prefill_kernel_ = false;
    bool has_decode_kernel_ = false;
    bool has_eager_attention_ = false;
};

}  // namespace npupipe::actors
