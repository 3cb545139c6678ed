#include "model/stacks.hpp"

#include <algorithm>

#include "knowledge/pattern_rules.hpp"
#include "model/layer_reader.hpp"

namespace npupipe::actors {
namespace {

using Outline = std::span<const Landmark>;
using OutlinedLayers = std::span<const OutlinedLayer>;

/// Where attention is spelt out, the gradient of its softmax stands for it in the backward pass.
void mark_unfused_backward_attention(std::vector<Landmark>& outline) {
    const auto is_fused = [](const Landmark& each) { return each.role == OpRole::attention && each.is_backward; };
    if (std::any_of(outline.begin(), outline.end(), is_fused)) return;
    for (std::size_t i = 1; i + 1 < outline.size(); ++i) {
        if (outline[i].role != OpRole::softmax || !outline[i].is_backward) continue;
        if (outline[i - 1].role == OpRole::product && outline[i + 1].role == OpRole::product)
            outline[i].role = OpRole::attention;
    }
}

/// Drops the attentions of groups of layers that run forward inside a backward pass. Such a group has no input and no
/// loss of its own, and it is much shorter than the model.
void drop_recomputed_groups(Outline outline, std::vector<std::size_t>& attentions) {
    constexpr OpRoles inputs{OpRole::embedding, OpRole::gather, OpRole::convolution, OpRole::optimizer,
                             OpRole::send_receive};
    std::vector<std::size_t> kept;
    std::size_t longest = 0;
    std::size_t group = 0;    // forward attentions since the latest sign of a backward pass
    std::size_t pending = 0;  // those of a group that only a backward attention has yet to follow
    bool is_inside = false;
    auto next = attentions.begin();
    for (std::size_t at = 0; next != attentions.end(); ++at) {
        const Landmark& each = outline[at];
        const bool is_loss = each.role == OpRole::loss;
        if (is_loss || inputs.has(each.role)) {
            is_inside = false;
            pending = 0;
        }
        if (is_loss || each.is_backward) {
            if (group > 0) pending = is_inside && 2 * group <= longest ? group : 0;
            longest = std::max(longest, std::exchange(group, 0));
            is_inside = !inputs.has(each.role);
        }
        if (at != *next) continue;
        if (each.is_backward) kept.resize(kept.size() - pending);
        pending = 0;
        group += each.is_backward ? 0 : 1;
        kept.push_back(*next++);
    }
    attentions = std::move(kept);
}

/// The positions of the attentions, without those that a backward pass computes again for its own use.
std::vector<std::size_t> attentions_of(Outline outline) {
    std::vector<std::size_t> all;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        if (outline[i].role != OpRole::attention) continue;
        const bool continues = !all.empty() && outline[i - 1].role == OpRole::attention &&
                               outline[i - 1].is_backward == outline[i].is_backward;
        if (!continues) all.push_back(i);
    }
    drop_recomputed_groups(outline, all);
    const auto is_backward = [&](std::size_t i) { return i < all.size() && outline[all[i]].is_backward; };
    std::vector<std::size_t> own;
    for (std::size_t i = 0; i < all.size(); ++i) {
        const bool alternates = is_backward(i - 1) || (!is_backward(i + 2) && is_backward(i + 3));
        const auto is_loss = [](const Landmark& each) { return each.role == OpRole::loss; };
        if (is_backward(i) || !is_backward(i + 1) || !alternates ||
            std::any_of(&outline[all[i]], &outline[all[i + 1]], is_loss))
            own.push_back(all[i]);
    }
    return own;
}

/// From its end, with only the landmarks of the backward pass itself in their roles.
std::vector<Landmark> mirror_image(Outline outline) {
    // A compiler names its kernels alike in both passes. A role is told apart only where some kernels do say so.
    OpRoles has_gradient{OpRole::attention};
    for (const Landmark& each : outline) {
        if (each.is_backward && (each.role == OpRole::norm || each.role == OpRole::activation))
            has_gradient.add(each.role);
    }
    const bool has_norms = has_gradient.has(OpRole::norm);
    if (!has_norms &&
        std::any_of(outline.begin(), outline.end(), [](const Landmark& each) { return each.role == OpRole::pow; }))
        has_gradient.add(OpRole::norm);
    std::vector<Landmark> image;
    for (auto each = outline.rbegin(); each != outline.rend(); ++each) {
        Landmark landmark = *each;
        if (has_gradient.has(landmark.role) && !landmark.is_backward) landmark.role = OpRole::other;
        // The gradient of a norm that is spelt out has powers in it, and nothing else in a layer does.
        if (landmark.role == OpRole::pow) {
            if (has_norms || (!image.empty() && image.back().role == OpRole::norm)) continue;
            landmark.role = OpRole::norm;
        }
        image.push_back(landmark);
    }
    return image;
}

/// Just after the kernels that add a part's result to the residual.
std::uint32_t after_residual(ModelKernels kernels, std::uint32_t last, std::uint32_t limit) {
    constexpr OpRoles trailing{OpRole::add, OpRole::cast, OpRole::dropout, OpRole::communication};
    std::uint32_t end = last + 1;
    while (end < limit && trailing.has(kernels[end].role())) ++end;
    return end;
}

std::uint32_t start_of(Outline outline, std::size_t landmark, ModelKernels kernels) {
    return landmark < outline.size() ? outline[landmark].from : static_cast<std::uint32_t>(kernels.size());
}

/// In models such as BERT a norm ends each layer, and the one ahead of the first layer belongs to the embedding. That
/// shows in the sum of three lookups before it, or in kernels after it that the next layer does not have.
bool norms_come_last(OutlinedLayers layers, Outline outline, ModelKernels kernels) {
    const std::size_t first = layers[0].first;
    if (layers.size() < 2 || layers[1].lead.norms != 1 || outline[first].role != OpRole::norm) return false;
    const auto count = [&](std::uint32_t from, std::uint32_t until, const auto& counts) {
        return std::count_if(kernels.begin() + from, kernels.begin() + until, [&](const ModelKernel& kernel) {
            return kernel.stream == kernels[outline[first].at].stream && counts(kernel.role());
        });
    };
    const auto others_after_norm = [&](const OutlinedLayer& layer) {
        std::size_t product = layer.first;
        while (product < layer.attention && outline[product].role != OpRole::product) ++product;
        return count(outline[layer.first].at, outline[product].at,
                     [](OpRole role) { return !pattern_glue.has(role) && role != OpRole::communication; });
    };
    constexpr std::uint32_t near = 8;
    const std::uint32_t norm = outline[first].from;
    const std::uint32_t ahead = norm - std::min(norm, near);
    const auto lookups =
        count(ahead, norm, [](OpRole role) { return role == OpRole::gather || role == OpRole::embedding; });
    const auto sums = count(ahead, norm, [](OpRole role) { return role == OpRole::add; });
    return lookups > 0 && sums > 0 &&
           ((lookups > 2 && sums > 1) || others_after_norm(layers[0]) > others_after_norm(layers[1]));
}

/// Norms also come last if the first layer has none ahead of it. A kernel that is not known might be one.
bool opens_without_norm(OutlinedLayers layers, Outline outline, ModelKernels kernels) {
    const std::size_t first = layers[0].first;
    if (layers.size() < 2 || first == 0 || outline[first].role != OpRole::product ||
        outline[layers[1].first].role != OpRole::norm)
        return false;
    const Landmark& input = outline[first - 1];
    if (input.role != OpRole::embedding && input.role != OpRole::gather) return false;
    const auto may_be_norm = [](const ModelKernel& kernel) { return kernel.role() == OpRole::other; };
    return std::none_of(&kernels[input.at], &kernels[outline[first].at], may_be_norm);
}

/// Just after a norm, which may be a whole pattern.
std::uint32_t after_norm(const Landmark& norm, ModelKernels kernels) {
    const Pattern pattern = kernels[norm.at].label.pattern;
    std::uint32_t end = norm.at + 1;
    while (pattern != Pattern::none && end < kernels.size() && kernels[end].label.pattern == pattern &&
           !kernels[end].label.starts_pattern)
        ++end;
    return end;
}

Stack forward_stack(OutlinedLayers layers, Outline outline, ModelKernels kernels) {
    Stack stack{.attentions = layers.back().attentions};
    const bool norms_input = norms_come_last(layers, outline, kernels);
    const bool is_post_norm = norms_input || opens_without_norm(layers, outline, kernels);
    std::uint32_t begin = outline[layers[0].first + (norms_input ? 1 : 0)].from;
    for (const OutlinedLayer& layer : layers) {
        const std::uint32_t last = outline[layer.last_product].at;
        std::uint32_t end = 0;
        if (!layer.next_norm) {
            end = after_residual(kernels, last, start_of(outline, layer.last_product + 1, kernels));
        } else if (is_post_norm) {
            end = after_norm(outline[*layer.next_norm], kernels);
            // The sum with the residual comes before the norm, or just after it.
            const auto is_sum = [](const ModelKernel& kernel) { return kernel.role() == OpRole::add; };
            const std::uint32_t norm = std::max(last, outline[*layer.next_norm].from);
            if (end < kernels.size() && is_sum(kernels[end]) && std::none_of(&kernels[last], &kernels[norm], is_sum))
                ++end;
        } else {
            end = std::max(last + 1, outline[*layer.next_norm].from);
        }
        stack.layers.push_back({std::exchange(begin, end), end, outline[layer.attention].at,
                                outline[layer.feed_forward].from, end, layer.has_experts});
    }
    return stack;
}

/// `image` runs against time, and so do `layers`.
Stack backward_stack(OutlinedLayers layers, Outline image, ModelKernels kernels) {
    Stack stack{.attentions = layers.back().attentions, .is_backward = true};
    for (auto layer = layers.rbegin(); layer != layers.rend(); ++layer) {
        const std::uint32_t begin = image[layer->next_norm ? *layer->next_norm - 1 : layer->last_product].from;
        const std::uint32_t end = image[layer->feed_forward].at + 1;
        // If the layer's forward pass is computed again, its attention comes first.
        std::uint32_t after_attention = begin;
        for (std::uint32_t at = begin, seen = 0; at < end && !kernels[at].known.is_backward; ++at) {
            seen |= kernels[at].role() == OpRole::attention ? 1U : 0U;
            if (seen == 0 || kernels[at].role() != OpRole::product) continue;
            after_attention = at + 1;
            break;
        }
        if (!stack.layers.empty()) stack.layers.back().end = begin;
        const std::size_t first = layer->first;
        const auto limit = first == 0 ? static_cast<std::uint32_t>(kernels.size()) : image[first - 1].from;
        stack.layers.push_back({begin, after_residual(kernels, image[first].at, limit), image[layer->attention].at,
                                after_attention, end, layer->has_experts});
    }
    return stack;
}

/// The kernels of two programs that run side by side make rows of attention too, but no two of those are alike.
bool is_regular(OutlinedLayers layers) {
    constexpr std::size_t near = 4;
    std::size_t alike = 0;
    for (std::size_t i = 2; i < layers.size(); ++i) {
        const auto is_alike = [&](const OutlinedLayer& other) {
            return other.lead.norms == layers[i].lead.norms && other.lead.products == layers[i].lead.products;
        };
        alike += std::any_of(&layers[i > near ? i - near : 1], &layers[i], is_alike) ? 1 : 0;
    }
    return layers.size() <= near || 3 * alike >= 2 * (layers.size() - near);
}

/// Two programs that run side by side take turns, each on its own stream. Their kernels then fit no order of layers.
bool are_interleaved(OutlinedLayers layers, Outline outline, ModelKernels kernels) {
    const auto attention = [&](std::size_t i) -> const ModelKernel& {
        return kernels[outline[layers[i].attention].at];
    };
    std::size_t turns = 0;
    for (std::size_t i = 2; i < layers.size(); ++i) {
        const bool returns =
            attention(i).stream == attention(i - 2).stream && attention(i).stream != attention(i - 1).stream;
        turns += returns && attention(i).name == attention(i - 1).name ? 1 : 0;
    }
    return turns > 1 && 8 * turns > layers.size();
}

bool has_sampling(Outline outline, std::size_t from, std::ptrdiff_t direction) {
    for (std::size_t at = from + direction; at < outline.size(); at += direction) {
        if (outline[at].role == OpRole::attention) return false;
        if (outline[at].role == OpRole::sampling) return true;
    }
    return false;
}

template <class Visit>
void for_each_stack(OutlinedLayers layers, const Visit& visit) {
    for (auto first = layers.begin(); first != layers.end();) {
        const auto end = std::find_if(first + 1, layers.end(), [](const auto& layer) { return layer.starts_stack; });
        if (is_regular({first, end})) visit(OutlinedLayers{first, end});
        first = end;
    }
}

void add_forward_stacks(Outline outline, ModelKernels kernels, std::optional<LayerLead>& usual_lead,
                        std::vector<Stack>& stacks) {
    const std::vector<OutlinedLayer> all = read_layers(outline, kernels, usual_lead);
    if (are_interleaved(all, outline, kernels)) return;
    for_each_stack(all, [&](OutlinedLayers layers) {
        const bool is_draft = layers.size() == 1 && usual_lead && has_sampling(outline, layers[0].attention, -1) &&
                              has_sampling(outline, layers[0].last_product, 1);
        if (layers.size() == 1 && !is_draft) return;
        if (!is_draft) usual_lead = layers.back().lead;
        stacks.emplace_back(forward_stack(layers, outline, kernels)).is_draft = is_draft;
    });
}

void add_backward_stacks(Outline outline, ModelKernels kernels, std::vector<Stack>& stacks) {
    const std::vector<Landmark> image = mirror_image(outline);
    const auto first = std::ssize(stacks);
    for_each_stack(read_layers(image, kernels, std::nullopt), [&](OutlinedLayers layers) {
        if (layers.size() > 1) stacks.push_back(backward_stack(layers, image, kernels));
    });
    std::reverse(stacks.begin() + first, stacks.end());
}

/// Kernels of several streams can make the ends of two stacks cross.
void keep_layers_apart(std::vector<Stack>& stacks) {
    std::uint32_t taken = 0;
    for (Stack& stack : stacks) {
        for (FoundLayer& layer : stack.layers) {
            layer.begin = std::max(layer.begin, taken);
            taken = layer.end = std::max(layer.end, layer.begin);
        }
    }
}

/// A backward pass does not show which input its layers had, so the stacks of training stay without one.
void note_inputs(ModelKernels kernels, std::vector<Stack>& stacks) {
    if (std::any_of(stacks.begin(), stacks.end(), [](const Stack& stack) { return stack.is_backward; })) return;
    std::uint32_t at = 0;
    for (Stack& stack : stacks) {
        for (; at < stack.begin(); ++at) {
            const OpRole role = kernels[at].role();
            if (role == OpRole::convolution) stack.input = StackInput::image;
            if ((role == OpRole::embedding || role == OpRole::gather) && stack.input == StackInput::unknown)
                stack.input = StackInput::tokens;
        }
        at = stack.end();
        if (stack.layers.size() < 2) continue;
        for (std::uint32_t each = stack.layers[1].begin; each < stack.layers[1].end; ++each)
            stack.form = 67 * stack.form + static_cast<std::uint64_t>(kernels[each].role());
    }
}

}  // namespace

std::vector<Stack> StackFinder::find(ModelKernels kernels, std::vector<Landmark>& outline) {
    mark_unfused_backward_attention(outline);
    const std::vector<std::size_t> attentions = attentions_of(outline);
    std::vector<Stack> stacks;
    // Each part of the outline has the attentions of one direction and of one marked step.
    for (auto first = attentions.begin(); first != attentions.end();) {
        const Landmark& opening = outline[*first];
        const auto end = std::find_if(first, attentions.end(), [&](std::size_t other) {
            return outline[other].is_backward != opening.is_backward ||
                   kernels[outline[other].at].step != kernels[opening.at].step;
        });
        const std::uint32_t taken = stacks.empty() ? 0 : stacks.back().end();
        const auto is_foreign = [&](const Landmark& each) {
            return opening.is_backward ? each.role == OpRole::attention && each.is_backward
                                       : each.is_backward || each.role == OpRole::attention;
        };
        const std::size_t least = first == attentions.begin() ? 0 : first[-1] + 1;
        std::size_t from = *first;
        while (from > least && outline[from - 1].from >= taken && !is_foreign(outline[from - 1])) --from;
        const std::size_t most = end == attentions.end() ? outline.size() : *end;
        std::size_t until = end[-1];
        while (until < most && outline[until].role == OpRole::attention) ++until;
        while (until < most && !is_foreign(outline[until])) ++until;

        const Outline part = Outline{outline}.subspan(from, until - from);
        if (opening.is_backward) {
            add_backward_stacks(part, kernels, stacks);
        } else {
            add_forward_stacks(part, kernels, usual_lead_, stacks);
        }
        first = end;
    }
    keep_layers_apart(stacks);
    note_inputs(kernels, stacks);
    return stacks;
}

}  // namespace npupipe::actors
