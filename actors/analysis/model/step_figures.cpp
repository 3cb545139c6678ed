#include "model/step_figures.hpp"

#include <fmt/core.h>

namespace npupipe::actors {

std::int64_t StepFigures::layer_count() const {
    const auto of = [&](LayerKind kind) -> std::int64_t { return layers.at(static_cast<std::size_t>(kind)); };
    return std::max(of(LayerKind::dense) + of(LayerKind::moe) + of(LayerKind::other),
                    of(LayerKind::dense_backward) + of(LayerKind::moe_backward));
}

std::string StepFigures::layers_in_words() const {
    std::string words;
    for (std::size_t kind = 0; kind < layers.size(); ++kind) {
        if (layers[kind] > 0)
            words += fmt::format("{}{} {}", words.empty() ? "" : ", ", layers[kind], layer_kind_names[kind]);
    }
    return words;
}

void KindEvidence::note(const ModelKernel& kernel) {
    // A transposed convolution runs the kernel of a gradient, in inference too.
    has_backward_ |= kernel.known.is_backward && kernel.role() != OpRole::convolution;
    if (kernel.role() == OpRole::sampling && sequences_ == 0) sequences_ = kernel.rows;
    if (kernel.role() == OpRole::product && kernel.label.is_in_layer() && tokens_ == 0) tokens_ = kernel.rows;
    if (kernel.role() != OpRole::attention) return;
    if (attention_ == nullptr) attention_ = kernel.name;
    has_prefill_kernel_ |= kernel.known.phase == Phase::prefill;
    has_decode_kernel_ |= kernel.known.phase == Phase::decode;
    has_eager_attention_ |= !kernel.is_replayed;
}

std::string_view KindEvidence::kind() const {
    if (has_backward_) return "training";
    const bool has_positions = roles_.has_any({OpRole::kv_cache, OpRole::rope, OpRole::neg, OpRole::embedding});
    const bool generates = attention_ != nullptr && roles_.has(OpRole::sampling) && has_positions;
    const bool is_one_graph = generates && !has_eager_attention_;
    if (generates && tokens_ != 0 && sequences_ != 0) {
        // A decode has one token for each sequence. A graph pads them to the batch size that it was captured for.
        constexpr std::uint64_t padding = 16;
        const std::uint64_t most = is_one_graph ? std::uint64_t{2} * sequences_ + padding : sequences_;
        return tokens_ <= most ? "decode" : "prefill";
    }
    if (is_one_graph && !has_prefill_kernel_) return "decode";  // prompts differ too much in length for a graph
    if (has_prefill_kernel_) return "prefill";                  // it may also decode other requests
    return has_decode_kernel_ ? "decode" : "";
}

std::uint64_t KindEvidence::signature(std::int64_t layers) const {
    // The kernels around the layers vary with the requests.
    if (layers == 0) return roles_.bits();
    const std::uint64_t name = attention_ == nullptr ? 0 : attention_->id;
    return std::uint64_t{1} << 63U | name << 20U | static_cast<std::uint64_t>(layers) << 1U |
           (has_eager_attention_ ? 1U : 0U);
}

}  // namespace npupipe::actors
