#include "model/blocks.hpp"

#include <algorithm>

namespace npupipe::actors {
namespace {

/// The block that a kernel is in wherever it runs, or else `by_place`.
Block own_block(const ModelKernel& kernel, Block by_place) {
    switch (kernel.label.pattern) {
        case Pattern::rms_norm:
        case Pattern::layer_norm:
            return Block::norm;
        case Pattern::rope:
        case Pattern::repeated_cos_sin:
            return Block::rope;
        case Pattern::attention:
            return Block::attention;
        case Pattern::optimizer:
            return Block::optimizer;
        default:
            break;
    }
    switch (kernel.role()) {
        case OpRole::communication:
        case OpRole::send_receive:
            return Block::communication;
        case OpRole::norm:
            return Block::norm;
        case OpRole::rope:
            return Block::rope;
        case OpRole::attention:
            return Block::attention;
        case OpRole::experts:
        case OpRole::routing:
            return Block::moe;
        case OpRole::embedding:
            return Block::embedding;
        case OpRole::optimizer:
            return Block::optimizer;
        case OpRole::loss:
            return Block::head;
        default:
            return by_place;
    }
}

/// Work is repeated only from the second layer on.
void forget_repetition(Label& label) {
    if (!is_repeated_work(label.pattern)) return;
    label.pattern = Pattern::none;
    label.starts_pattern = false;
}

using KernelIterator = ModelKernels::iterator;

KernelIterator find_role(KernelIterator from, KernelIterator end, OpRoles roles) {
    return std::find_if(from, end, [&](const ModelKernel& kernel) { return roles.has(kernel.role()); });
}

void fill_block(KernelIterator from, KernelIterator end, Block block) {
    for (; from < end; ++from) {
        if (from->label.block == Block::other) from->label.block = block;
    }
}

/// The last gather ahead of a stack looks up the tokens. Returns the end if there is none.
KernelIterator find_embedding(ModelKernels between) {
    auto found = between.end();
    for (auto each = between.begin(); each != between.end(); ++each) {
        if (each->role() == OpRole::embedding) return each;
        if (each->role() == OpRole::gather) found = each;
        if (OpRoles{OpRole::sampling, OpRole::loss, OpRole::optimizer}.has(each->role())) found = between.end();
    }
    return found;
}

/// The head is the product after the model's last norm, and all that makes a token or a loss of it.
void label_head(KernelIterator from, KernelIterator end, bool leads_to_backward) {
    const auto norm = std::find_if(from, end, [](const ModelKernel& each) { return each.label.block == Block::norm; });
    end = find_role(norm, end, {OpRole::send_receive, OpRole::optimizer, OpRole::attention, OpRole::convolution});
    const auto first = find_role(norm, end, {OpRole::product});
    if (first == end) return;
    auto last = first;
    for (auto each = first; each != end; ++each) {
        if (leads_to_backward || each->role() == OpRole::sampling || each->role() == OpRole::loss) last = each;
    }
    fill_block(first, last + 1, Block::head);
}

}  // namespace

void label_blocks(const Stack& stack, ModelKernels kernels) {
    for (const FoundLayer& layer : stack.layers) {
        const Block feed_forward = layer.has_experts ? Block::moe : Block::mlp;
        const bool is_first = &layer == &stack.layers.front();
        for (std::uint32_t at = layer.begin; at < layer.end; ++at) {
            ModelKernel& kernel = kernels[at];
            const bool is_feed_forward = at >= layer.feed_forward_begin && at < layer.feed_forward_end;
            kernel.label.block = own_block(kernel, is_feed_forward ? feed_forward : Block::attention);
            if (is_first) forget_repetition(kernel.label);
        }
    }
}

void label_blocks_between(ModelKernels between, bool follows_forward_stack, const Stack* next) {
    auto first_update = between.end();
    auto last_update = between.begin();
    for (auto each = between.begin(); each != between.end(); ++each) {
        each->label.block = own_block(*each, Block::other);
        forget_repetition(each->label);
        if (each->label.block != Block::optimizer) continue;
        first_update = std::min(first_update, each);
        last_update = each;
    }
    const bool has_model_between = find_role(first_update, std::max(first_update, last_update),
                                             {OpRole::product, OpRole::convolution}) < last_update;
    if (!has_model_between) fill_block(first_update, last_update, Block::optimizer);

    const bool leads_to_backward = next != nullptr && next->is_backward;
    const auto embedding = next != nullptr && !leads_to_backward ? find_embedding(between) : between.end();
    if (embedding != between.end()) fill_block(embedding, embedding + 1, Block::embedding);
    if (follows_forward_stack) label_head(between.begin(), embedding, leads_to_backward);
}

}  // namespace npupipe::actors
