#include "model/layer_reader.hpp"

#include <algorithm>

#include "model/unknown_mixers.hpp"

namespace npupipe::actors {
namespace {

constexpr OpRoles product_roles{OpRole::product, OpRole::experts};
constexpr OpRoles expert_roles{OpRole::experts, OpRole::routing};
constexpr OpRoles ending_roles{OpRole::sampling, OpRole::loss, OpRole::optimizer};

/// Models repeat their kinds of layer with at most this period.
constexpr std::size_t longest_period = 8;

class LayerReader {
public:
    LayerReader(std::span<const Landmark> outline, ModelKernels kernels) : outline_{outline}, kernels_{kernels} {}

    std::vector<OutlinedLayer> read(const std::optional<LayerLead>& usual_lead) && {
        find_layers();
        for (std::size_t i = 1; i < layers_.size(); ++i) layers_[i].lead = lead_of(i);
        find_recurring_leads();
        find_stack_starts();
        for (std::size_t i = 0; i < layers_.size(); ++i) {
            layers_[i].first = layers_[i].starts_stack ? first_of_stack(i, usual_lead) : end_of(layers_[i - 1]);
        }
        return std::move(layers_);
    }

private:
    /// From one attention to the next. An attention may have several kernels.
    struct Interval {
        std::size_t attention;
        std::size_t begin;
        std::size_t end;
        std::optional<std::size_t> sign;  ///< the landmark that shows a feed-forward part
    };

    OpRole role(std::size_t at) const { return outline_[at].role; }
    core::Name attention_name(std::size_t layer) const { return kernels_[outline_[layers_[layer].attention].at].name; }
    static std::size_t end_of(const OutlinedLayer& layer) { return layer.next_norm.value_or(layer.last_product + 1); }

    /// Returns `end` if there is none.
    std::size_t next(OpRoles roles, std::size_t at, std::size_t end) const {
        while (at < end && !roles.has(role(at))) ++at;
        return at;
    }

    std::vector<Interval> intervals() const {
        std::vector<Interval> all;
        for (std::size_t at = next({OpRole::attention}, 0, outline_.size()); at < outline_.size();) {
            const std::size_t begin = next(product_roles, at, outline_.size());
            const std::size_t end = next({OpRole::attention}, begin, outline_.size());
            const std::size_t limit = next(ending_roles, begin, end);
            // A router may choose its expert with the kernel that also chooses tokens.
            const std::size_t sign = next({OpRole::activation, OpRole::experts, OpRole::routing}, begin, end);
            const bool is_sign = sign < end && (sign < limit || next({OpRole::norm}, limit, end) > sign);
            all.push_back({at, begin, end, is_sign ? std::optional{sign} : std::nullopt});
            at = end;
        }
        return all;
    }

    /// A product may apply the activation itself. Two products between two norms are then the only sign.
    std::optional<std::size_t> sign_in_products(const Interval& interval) const {
        for (std::size_t norm = next({OpRole::norm}, interval.begin, interval.end); norm < interval.end;) {
            const std::size_t end = next({OpRole::norm}, norm + 1, interval.end);
            const std::size_t first = next(product_roles, norm, end);
            if (first == end) {
                norm = end;
                continue;
            }
            const bool is_closed = end < interval.end || end == outline_.size();
            return is_closed && next(product_roles, first + 1, end) < end ? std::optional{first} : std::nullopt;
        }
        return std::nullopt;
    }

    void find_layers() {
        const std::vector<Interval> all = intervals();
        OutlinedLayer layer{.attentions = 0};
        for (std::size_t i = 0; i < all.size(); ++i) {
            const Interval& interval = all[i];
            if (layer.attentions++ == 0) layer.attention = interval.attention;
            const bool has_signs_near = (i > 0 && all[i - 1].sign) || (i + 1 < all.size() && all[i + 1].sign);
            const auto sign = interval.sign || has_signs_near ? interval.sign : sign_in_products(interval);
            if (sign) {
                read_feed_forward(interval, *sign, layer);
                leave_out_modulation(interval, *sign, layer);
                layers_.push_back(layer);
            }
            if (sign || next(ending_roles, interval.begin, interval.end) < interval.end) layer = {.attentions = 0};
        }
    }

    void read_feed_forward(const Interval& interval, std::size_t sign, OutlinedLayer& layer) const {
        std::size_t first = sign;
        while (first > interval.begin && role(first) != OpRole::norm) --first;
        layer.feed_forward = first > interval.begin ? first : std::max(sign - 1, interval.begin);

        const std::size_t norm = next({OpRole::norm}, sign, interval.end);
        const bool has_router = next({OpRole::top_k}, layer.feed_forward, sign) < sign;
        // Experts that run one by one each have an activation.
        const auto activations = std::count_if(&outline_[sign], outline_.data() + norm,
                                               [](const Landmark& each) { return each.role == OpRole::activation; });
        layer.has_experts =
            has_router || (activations > 3 && norm < interval.end) || next(expert_roles, sign, norm) < norm;
        // Experts gather their tokens, and may send them to other ranks.
        OpRoles foreign{OpRole::sampling, OpRole::loss, OpRole::optimizer, OpRole::convolution};
        for (const OpRole more : {OpRole::embedding, OpRole::gather, OpRole::send_receive}) {
            if (!layer.has_experts) foreign.add(more);
        }
        const std::size_t first_product = next(product_roles, sign, norm);
        const std::size_t limit = next(foreign, first_product, norm);
        layer.last_product = first_product < norm ? first_product : sign;
        const bool has_norms = first > interval.begin;
        for (std::size_t at = first_product; at < limit && (has_norms || layer.has_experts); ++at) {
            if (product_roles.has(role(at)) || expert_roles.has(role(at))) layer.last_product = at;
        }
        if (limit < norm || norm == interval.end || next(product_roles, layer.last_product + 1, norm) < norm) return;
        // Some models also norm the output of each part. Such a norm stands just ahead of the one that opens the part.
        const bool norms_outputs = has_norms && role(first - 1) == OpRole::norm;
        layer.next_norm = norms_outputs && norm + 1 < interval.end && role(norm + 1) == OpRole::norm ? norm + 1 : norm;
    }

    bool is_modulation(std::size_t at) const {
        if (outline_[at].at > outline_[at + 1].at) return false;  // the mirror image of a backward pass
        return kernels_[outline_[at].at].role() == OpRole::silu && role(at + 1) == OpRole::product &&
               role(at + 2) == OpRole::norm;
    }

    /// A diffusion model's layer opens with a SiLU and a product, which make the scale of its norm. They follow the
    /// sum that ends the layer before.
    void leave_out_modulation(const Interval& interval, std::size_t sign, OutlinedLayer& layer) const {
        if (layer.has_experts || !layer.next_norm || *layer.next_norm < interval.begin + 3) return;
        const std::size_t silu = *layer.next_norm - 2;
        if (!is_modulation(silu) || role(silu - 1) != OpRole::product) return;
        if (silu == sign && silu - 1 != interval.begin) return;
        const auto is_sum = [](const ModelKernel& kernel) { return kernel.role() == OpRole::add; };
        if (std::none_of(&kernels_[outline_[silu - 1].at], &kernels_[outline_[silu].at], is_sum)) return;
        layer.last_product = silu - 1;
        layer.next_norm = silu;
    }

    LayerLead lead_of(std::size_t layer) const {
        const std::size_t after = layers_[layer - 1].last_product;
        const std::size_t attention = layers_[layer].attention;
        std::array<int, static_cast<std::size_t>(OpRole::send_receive) + 1> counts{};
        for (std::size_t at = after + 1; at < attention; ++at) {
            const bool is_of_earlier_layer = at < end_of(layers_[layer - 1]) && role(at) == OpRole::norm;
            if (role(at) <= OpRole::send_receive && !is_of_earlier_layer) ++counts[static_cast<std::size_t>(role(at))];
        }
        const auto count = [&](OpRole its) { return counts[static_cast<std::size_t>(its)]; };
        LayerLead lead{.norms = count(OpRole::norm),
                       .products = count(OpRole::product),
                       .gathers = count(OpRole::gather),
                       .embeddings = count(OpRole::embedding),
                       .convolutions = count(OpRole::convolution),
                       .transfers = count(OpRole::send_receive),
                       .updates = count(OpRole::optimizer),
                       .endings = count(OpRole::sampling) + count(OpRole::loss)};
        const ModelKernel& last = kernels_[outline_[attention].at];
        if (!last.is_replayed && !kernels_[outline_[after].at].is_replayed) return lead;
        for (std::uint32_t at = outline_[after].at + 1; at <= outline_[attention].at; ++at)
            lead.replays += kernels_[at].starts_replay ? 1 : 0;
        lead.replays += last.is_replayed ? 0 : 1;  // a replay has ended
        return lead;
    }

    /// The nearest layer in one direction that has a lead, and the same attention kernel.
    std::optional<std::size_t> peer_of(std::size_t layer, std::ptrdiff_t direction) const {
        std::size_t other = layer + direction;
        for (std::size_t i = 0; i < longest_period && other > 0 && other < layers_.size(); ++i, other += direction) {
            if (attention_name(other) == attention_name(layer)) return other;
        }
        return std::nullopt;
    }

    bool recurs(const LayerLead& lead) const {
        return std::find(recurring_.begin(), recurring_.end(), lead) != recurring_.end();
    }

    /// A lead that comes twice within a few layers belongs to the inside of a model, wherever else it comes.
    void find_recurring_leads() {
        constexpr std::size_t near = 4;
        constexpr std::size_t most = 64;
        for (std::size_t i = 1; i < layers_.size() && recurring_.size() < most; ++i) {
            const LayerLead& lead = layers_[i].lead;
            for (std::size_t other = i + 1; other <= i + near && other < layers_.size() && !recurs(lead); ++other) {
                if (layers_[other].lead == lead) recurring_.push_back(lead);
            }
        }
    }

    /// The end of one stack and the start of the next add kernels that an ordinary lead does not have.
    bool has_more_than(std::size_t layer, const LayerLead& usual) const {
        const LayerLead& lead = layers_[layer].lead;
        if (lead.embeddings > usual.embeddings || lead.transfers > usual.transfers || lead.updates > usual.updates)
            return true;
        const std::array signs{lead.norms > usual.norms, lead.products > usual.products,
                               lead.gathers > usual.gathers || lead.convolutions > usual.convolutions};
        const auto count = std::count(signs.begin(), signs.end(), true);
        return count == 3 || (count == 2 && !recurs(lead));
    }

    template <class Exceeds>
    bool exceeds_a_peer(std::size_t layer, const Exceeds& exceeds) const {
        const std::array peers{peer_of(layer, -1), peer_of(layer, 1)};
        if (!peers[0] && !peers[1]) return layer > 1 && exceeds(layers_[layer - 1].lead);
        return std::any_of(peers.begin(), peers.end(), [&](auto peer) { return peer && exceeds(layers_[*peer].lead); });
    }

    void find_stack_starts() {
        bool has_any = false;
        for (std::size_t i = 1; i < layers_.size(); ++i) {
            layers_[i].starts_stack = layers_[i].lead.endings > 0 || exceeds_a_peer(i, [&](const LayerLead& usual) {
                                          return has_more_than(i, usual);
                                      });
            has_any |= layers_[i].starts_stack;
        }
        // A model may be split into several graphs, so replays count only where there is no other evidence.
        for (std::size_t i = 1; i < layers_.size() && !has_any; ++i) {
            layers_[i].starts_stack = exceeds_a_peer(i, [&](const LayerLead& usual) { return usual.replays == 0; }) &&
                                      layers_[i].lead.replays > 0;
        }
        if (!layers_.empty()) layers_.front().starts_stack = true;
    }

    /// A stack's first layer has as many norms and products ahead of its attention as another layer has.
    std::size_t first_of_stack(std::size_t layer, const std::optional<LayerLead>& usual_lead) {
        std::size_t peer = peer_of(layer, 1).value_or(layer + 1);
        if (peer >= layers_.size() || layers_[peer].starts_stack) peer = layer + 1;
        if (peer < layers_.size() && !layers_[peer].starts_stack) latest_lead_ = layers_[peer].lead;
        LayerLead left = latest_lead_.value_or(usual_lead.value_or(LayerLead{}));
        std::size_t first = layers_[layer].attention;
        const std::size_t limit = layer == 0 ? 0 : end_of(layers_[layer - 1]);
        for (std::size_t at = first; at > limit && left.norms + left.products > 0;) {
            const OpRole its = role(--at);
            if (ending_roles.has(its) || (its == OpRole::embedding && left.products == 0)) break;
            if (its != OpRole::norm && its != OpRole::product) continue;
            if ((its == OpRole::norm ? left.norms : left.products)-- == 0) break;
            first = at;
        }
        return first > limit && first + 1 < outline_.size() && is_modulation(first - 1) ? first - 1 : first;
    }

    std::span<const Landmark> outline_;
    ModelKernels kernels_;
    std::vector<OutlinedLayer> layers_;
    std::vector<LayerLead> recurring_;
    std::optional<LayerLead> latest_lead_;
};

}  // namespace

std::vector<OutlinedLayer> read_layers(std::span<const Landmark> outline, ModelKernels kernels,
                                       const std::optional<LayerLead>& usual_lead) {
    const std::vector<std::size_t> mixers = unknown_mixers(outline);
    if (mixers.empty()) return LayerReader{outline, kernels}.read(usual_lead);
    std::vector<Landmark> hybrid{outline.begin(), outline.end()};
    for (const std::size_t at : mixers) hybrid[at].role = OpRole::attention;
    return LayerReader{hybrid, kernels}.read(usual_lead);
}

}  // namespace npupipe::actors
