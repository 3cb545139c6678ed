#include "ranks/cluster.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace npupipe::actors::ranks {
namespace {

/// Null if no group says where the rank stands in it.
const Membership* largest_group(const Rank& rank) {
    const Membership* largest = nullptr;
    for (const Membership& member : rank.groups) {
        if (member.rank && (largest == nullptr || member.size > largest->size)) largest = &member;
    }
    return largest;
}

/// A place in a group is a rank's number only if that group holds everyone. Returns whether all numbers are real.
bool give_numbers(std::vector<Rank>& ranks) {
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
    return unnumbered.empty();
}

}  // namespace

Cluster::Cluster(std::vector<Rank> all, std::int64_t size) {
    std::sort(all.begin(), all.end(), [](const Rank& a, const Rank& b) {
        return std::tie(a.host, a.device, a.capture_start_ns, a.whole.window_ns) <
               std::tie(b.host, b.device, b.capture_start_ns, b.whole.window_ns);
    });
    const bool has_real_numbers = give_numbers(all);
    std::stable_sort(all.begin(), all.end(), [](const Rank& a, const Rank& b) {
        return std::tie(a.number, a.capture_start_ns) < std::tie(b.number, b.capture_start_ns);
    });
    ranks.reserve(all.size());
    for (Rank& rank : all)
        (!ranks.empty() && ranks.back().number == rank.number ? repeated : ranks).push_back(std::move(rank));

    for (Rank& rank : ranks) {
        size = std::max(size, rank.number + 1);
        for (const Membership& member : rank.groups) {
            groups[core::view(member.group)].push_back({&rank, &member});
            size = std::max(size, member.size);
        }
    }
    auto present = ranks.begin();
    for (std::int64_t number = 0; has_real_numbers && number < size; ++number) {
        if (present != ranks.end() && present->number == number) {
            ++present;
        } else {
            missing.push_back(number);
        }
    }
}

}  // namespace npupipe::actors::ranks
