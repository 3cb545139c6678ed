#include "model/unknown_mixers.hpp"

#include <algorithm>
#include <utility>

namespace npupipe::actors {
namespace {

using Landmarks = std::span<const Landmark>;

/// Of the forms that are compared, to keep the time linear.
constexpr std::size_t most_forms = 8;

bool have_same_roles(Landmarks a, Landmarks b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [](const Landmark& x, const Landmark& y) { return x.role == y.role; });
}

std::ptrdiff_t count_roles(Landmarks landmarks, OpRoles roles) {
    return std::count_if(landmarks.begin(), landmarks.end(),
                         [&](const Landmark& each) { return roles.has(each.role); });
}

bool is_among(const std::vector<Landmarks>& forms, Landmarks part) {
    return std::any_of(forms.begin(), forms.end(), [&](Landmarks form) { return have_same_roles(form, part); });
}

void add_form(std::vector<Landmarks>& forms, Landmarks part) {
    if (forms.size() < most_forms && !is_among(forms, part)) forms.push_back(part);
}

/// Each reaches from a norm to the next one.
std::vector<Landmarks> feed_forward_parts(Landmarks outline) {
    std::vector<Landmarks> parts;
    std::vector<Landmarks> forms;
    bool follows_attention = false;
    for (std::size_t from = 0, at = 0; at < outline.size(); ++at) {
        if (outline[at].role != OpRole::norm) continue;
        const Landmarks part = outline.subspan(from, at - from);
        from = at;
        if (count_roles(part, {OpRole::attention}) > 0) {
            follows_attention = true;
        } else if (count_roles(part, {OpRole::activation, OpRole::experts}) > 0 && part[0].role == OpRole::norm) {
            parts.push_back(part);
            if (std::exchange(follows_attention, false)) add_form(forms, part);
        }
    }
    std::erase_if(parts, [&](Landmarks part) { return !is_among(forms, part); });
    return parts;
}

bool can_be_mixer(Landmarks between) {
    constexpr OpRoles foreign{OpRole::attention, OpRole::experts,   OpRole::embedding,   OpRole::sampling,
                              OpRole::loss,      OpRole::optimizer, OpRole::send_receive};
    constexpr std::ptrdiff_t most_norms = 4;
    return count_roles(between, foreign) == 0 && count_roles(between, {OpRole::product}) > 1 &&
           count_roles(between, {OpRole::norm}) <= most_norms;
}

}  // namespace

std::vector<std::size_t> unknown_mixers(Landmarks outline) {
    const std::vector<Landmarks> parts = feed_forward_parts(outline);
    std::vector<Landmarks> seen;
    std::vector<Landmarks> forms;
    for (std::size_t i = 1; i < parts.size(); ++i) {
        const Landmarks between{parts[i - 1].end(), parts[i].begin()};
        if (can_be_mixer(between)) add_form(is_among(seen, between) ? forms : seen, between);
    }
    std::vector<std::size_t> mixers;
    for (const Landmarks part : parts) {
        auto at = static_cast<std::size_t>(part.data() - outline.data());
        const auto stands_ahead = [&](Landmarks form) {
            return form.size() <= at && have_same_roles(form, outline.subspan(at - form.size(), form.size()));
        };
        if (std::none_of(forms.begin(), forms.end(), stands_ahead)) continue;
        for (int products = 0; products < 2;) products += outline[--at].role == OpRole::product ? 1 : 0;
        mixers.push_back(at);
    }
    return mixers;
}

}  // namespace npupipe::actors
