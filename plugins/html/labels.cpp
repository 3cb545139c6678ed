#include "html/labels.hpp"

#include <npupipe/records.hpp>

#include <algorithm>
#include <tuple>
#include <vector>

#include "html/json.hpp"

namespace npupipe::html {

const npupipe_text* LastingTexts::copy(const npupipe_text& text) {
    const std::string_view view = to_string_view(&text);
    if (const auto found = copies_.find(view); found != copies_.end()) return &found->second;
    constexpr std::size_t node_bytes = 100;
    if (bytes_ + view.size() + node_bytes > max_bytes) return nullptr;
    bytes_ += view.size() + node_bytes;
    auto& [bytes, kept] = *copies_.emplace(view, npupipe_text{}).first;
    kept = {bytes.c_str(), text.size, 0};
    return &kept;
}

Members TrackedNames::bit_of(const npupipe_text* name, const npupipe_text* type) {
    if (const auto found = bits_.find(name); found != bits_.end()) return found->second;
    constexpr std::size_t word_bits = 64;
    Members bit{};
    if (bits_.size() == bit.size() * word_bits) {
        has_all_ = false;
        return bit;
    }
    bit[bits_.size() / word_bits] = std::uint64_t{1} << (bits_.size() % word_bits);
    bits_.emplace(name, bit);
    slices_.push_back({0, 0, 0, 0, 0, name, type, bit});
    return bit;
}

void Labels::add(const Slice& slice) {
    for (const Key& key : {Key{nullptr, slice.type}, Key{slice.name, slice.type}}) {
        labels_.try_emplace(key, Label{.first_use = labels_.size()}).first->second.busy_ns += slice.busy_ns;
    }
}

std::string Labels::list() {
    using Entry = decltype(labels_)::value_type;
    std::vector<Entry*> ranked;
    ranked.reserve(labels_.size());
    for (Entry& entry : labels_) ranked.push_back(&entry);
    const auto place = [](const Entry* entry) {
        return std::tuple{entry->first.first != nullptr, ~entry->second.busy_ns, entry->second.first_use};
    };
    std::sort(ranked.begin(), ranked.end(), [&](const Entry* a, const Entry* b) { return place(a) < place(b); });

    PageJson json;
    json.open("", '[');
    json.literal("", "[null,null]");
    std::size_t listed = 0;
    const auto spell = [](const npupipe_text* text) { return text == nullptr ? "null" : quote(to_string_view(text)); };
    for (Entry* entry : ranked) {
        const std::string label = '[' + spell(entry->first.first) + ',' + spell(entry->first.second) + ']';
        if (json.size() + label.size() >= max_bytes) break;
        json.literal("", label);
        entry->second.number = ++listed;
    }
    names_left_out_ = ranked.size() - listed;
    json.close(']');
    return std::string{json.take()};
}

std::size_t Labels::number(const Slice& slice) const {
    const std::size_t named = labels_.at({slice.name, slice.type}).number;
    return named != 0 ? named : labels_.at({nullptr, slice.type}).number;
}

}  // namespace npupipe::html
