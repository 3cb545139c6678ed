#include "ranks/numbers.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "support/parsing.hpp"

namespace npupipe::actors::ranks {
namespace {

constexpr std::size_t tag_digits = 3;

enum Spelling : std::uint8_t { by_name, by_hash, by_tag };

Spelling spelling_of(std::string_view group) {
    if (group.empty() || group.find_first_not_of("0123456789") != std::string_view::npos) return by_name;
    return group.size() > tag_digits ? by_hash : by_tag;
}

std::optional<std::int64_t> tag_of(const Membership& member) {
    const std::string_view group = core::view(member.group);
    if (member.tag || spelling_of(group) == by_name) return member.tag;
    return text::number<std::int64_t>(group.substr(group.size() - std::min(group.size(), tag_digits)));
}

}  // namespace

void unify_group_names(std::vector<Rank>& ranks) {
    std::map<std::int64_t, std::array<std::set<core::Name>, 3>> by_tags;
    for (const Rank& rank : ranks) {
        for (const Membership& member : rank.groups) {
            if (const auto tag = tag_of(member); tag && member.is_named)
                by_tags[*tag][spelling_of(core::view(member.group))].insert(member.group);
        }
    }
    std::map<core::Name, core::Name> fuller;
    for (const auto& entry : by_tags) {
        const auto& spellings = entry.second;
        // Several groups end in these digits, so they do not tell which is meant.
        if (std::any_of(spellings.begin(), spellings.end(), [](const auto& each) { return each.size() > 1; })) continue;
        core::Name fullest = nullptr;
        for (const std::set<core::Name>& spelt : spellings) {
            if (spelt.empty()) continue;
            if (fullest == nullptr) fullest = *spelt.begin();
            fuller[*spelt.begin()] = fullest;
        }
    }
    const auto rename = [&](core::Name& group) {
        if (const auto found = fuller.find(group); found != fuller.end()) group = found->second;
    };
    for (Rank& rank : ranks) {
        for (Membership& member : rank.groups) rename(member.group);
        for (Transfers& transfers : rank.transfers) rename(transfers.group);
    }
}

const Membership* largest_group(const Rank& rank) {
    const Membership* largest = nullptr;
    for (const Membership& member : rank.groups) {
        if (member.rank && (largest == nullptr || member.size > largest->size)) largest = &member;
    }
    return largest;
}

// A place in a group is a rank's number only if that group holds everyone.
void give_numbers(std::vector<Rank>& ranks) {
    std::sort(ranks.begin(), ranks.end(), [](const Rank& a, const Rank& b) {
        return std::tie(a.host, a.device, a.capture_start_ns, a.whole.window_ns) <
               std::tie(b.host, b.device, b.capture_start_ns, b.whole.window_ns);
    });
    std::set<core::Name> largest_groups;
    for (const Rank& rank : ranks) {
        if (const Membership* member = largest_group(rank)) largest_groups.insert(member->group);
    }
    std::int64_t next = 0;
    std::vector<Rank*> unnumbered;
    for (Rank& rank : ranks) {
        const Membership* world = largest_groups.size() == 1 ? largest_group(rank) : nullptr;
        if (!rank.stated_number && world == nullptr) {
            unnumbered.push_back(&rank);
            continue;
        }
        rank.number = rank.stated_number ? *rank.stated_number : *world->rank;
        rank.number_source = rank.stated_number ? "capture" : "communication";
        next = std::max(next, rank.number + 1);
    }
    for (Rank* rank : unnumbered) {
        rank->number = next++;
        rank->number_source = "order";
    }
    std::stable_sort(ranks.begin(), ranks.end(), [](const Rank& a, const Rank& b) {
        return std::tie(a.number, a.capture_start_ns) < std::tie(b.number, b.capture_start_ns);
    });
}

}  // namespace npupipe::actors::ranks
