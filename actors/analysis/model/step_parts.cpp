#include "model/step_parts.hpp"

#include <algorithm>

namespace npupipe::actors {
namespace {

npupipe_cell mean_count(const KernelSum& sum, std::int64_t steps) {
    return cell::real(static_cast<double>(sum.kernels) / static_cast<double>(steps));
}

}  // namespace

StepParts::Blocks* StepParts::blocks_of(std::uint32_t place) {
    latest_place_ = place;
    return latest_ = by_place_.size() < max_parts || by_place_.contains(place) ? &by_place_[place] : nullptr;
}

void StepParts::add(const ModelKernel& kernel) {
    const Label& label = kernel.label;
    const std::uint32_t place =
        label.is_in_layer() ? static_cast<std::uint32_t>(label.layer_kind) << 16U | label.layer : 0;
    Blocks* const blocks = latest_ != nullptr && place == latest_place_ ? latest_ : blocks_of(place);
    if (blocks != nullptr) (*blocks)[static_cast<std::size_t>(label.block)].add(kernel);

    const std::uint64_t key = std::uint64_t{kernel.name->id} << 8U | static_cast<std::uint64_t>(label.block);
    auto found = operators_.find(key);
    if (found == operators_.end()) {
        if (operators_.size() == max_parts) return;
        found = operators_.emplace(key, Operator{kernel.name, label.block, {}}).first;
    }
    found->second.sum.add(kernel);
}

void StepParts::take(StepParts& other) {
    // Which parts would fit must not depend on the order of a hash map.
    if (by_place_.size() < max_parts) {
        for (const auto& [place, blocks] : other.by_place_) {
            Blocks& own = by_place_[place];
            for (std::size_t i = 0; i < own.size(); ++i) own[i].add(blocks[i]);
        }
    }
    const bool has_room = operators_.size() < max_parts;
    for (const auto& [key, each] : other.operators_) {
        if (has_room || operators_.contains(key))
            operators_.try_emplace(key, Operator{each.name, each.block, {}}).first->second.sum.add(each.sum);
    }
    latest_ = nullptr;
    other.clear();
}

void StepParts::clear() {
    by_place_.clear();
    operators_.clear();
    latest_ = nullptr;
}

void StepParts::write_layers(core::TableBuilder& table, std::span<const npupipe_cell, 2> lead, std::int64_t steps,
                             core::Names& names) const {
    std::vector<std::uint32_t> places;
    places.reserve(by_place_.size());
    for (const auto& [place, blocks] : by_place_) places.push_back(place);
    const auto label_of = [](std::uint32_t place) {
        return Label{.layer = static_cast<std::uint16_t>(place), .layer_kind = static_cast<LayerKind>(place >> 16U)};
    };
    const auto order = [&](std::uint32_t place) {
        return std::tuple{place != 0, label_of(place).is_backward(), label_of(place).layer, place};
    };
    std::sort(places.begin(), places.end(), [&](std::uint32_t a, std::uint32_t b) { return order(a) < order(b); });
    for (const std::uint32_t place : places) {
        const Label label = label_of(place);
        for (std::size_t block = 0; block < block_names.size(); ++block) {
            const KernelSum& sum = by_place_.at(place)[block];
            if (!sum.is_kept) continue;
            table.add_row({lead[0], lead[1], place == 0 ? npupipe_cell{} : cell::integer(label.layer),
                           cell::text(place == 0 ? nullptr : names.intern(name_of(label.layer_kind))),
                           cell::text(names.intern(block_names[block])), mean_count(sum, steps),
                           cell::duration(sum.ns / steps)});
        }
    }
}

void StepParts::write_operators(core::TableBuilder& table, std::span<const npupipe_cell, 2> lead, std::int64_t steps,
                                core::Names& names) const {
    std::vector<Operator> all;
    all.reserve(operators_.size());
    for (const auto& [key, each] : operators_) all.push_back(each);
    std::sort(all.begin(), all.end(), [](const Operator& a, const Operator& b) {
        return std::tuple{a.block, b.sum.ns, core::view(a.name)} < std::tuple{b.block, a.sum.ns, core::view(b.name)};
    });
    for (std::size_t i = 0; i < all.size(); ++i) {
        const Operator& each = all[i];
        if (!each.sum.is_kept || (i >= listed_operators && all[i - listed_operators].block == each.block)) continue;
        table.add_row({lead[0], lead[1], cell::text(names.intern(name_of(each.block))), cell::text(each.name),
                       mean_count(each.sum, steps), cell::duration(each.sum.ns / steps)});
    }
}

}  // namespace npupipe::actors
