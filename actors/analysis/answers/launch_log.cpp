#include "answers/launch_log.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <utility>

#include "support/nearly_sorted.hpp"
#include "support/saturated_sum.hpp"

namespace npupipe::actors {
namespace {

constexpr auto by_launch = [](const LaunchLog::Entry& a, const LaunchLog::Entry& b) {
    return a.launch_ns < b.launch_ns;
};

/// Sorts entries whose first so many are in order already.
void sort_after(std::vector<LaunchLog::Entry>& entries, std::size_t sorted) {
    if (sorted >= entries.size()) return;
    const auto rest = entries.begin() + static_cast<std::ptrdiff_t>(sorted);
    sort_nearly_sorted(rest, entries.end(), by_launch);
    std::inplace_merge(std::upper_bound(entries.begin(), rest, *rest, by_launch), rest, entries.end(), by_launch);
}

}  // namespace

void LaunchLog::add(const Entry& kernel) {
    if (single_.empty() || single_.back().thread != kernel.thread) threads_.insert(kernel.thread);
    single_.push_back(kernel);
}

[[gnu::noinline]] void LaunchLog::sort() { sort_after(single_, std::exchange(sorted_, single_.size())); }

std::int64_t LaunchLog::settled_until_ns() {
    sort();
    return single_.size() < room_ / 2 ? INT64_MIN : single_[single_.size() - room_ / 2].launch_ns;
}

std::int64_t LaunchLog::launch_at_eighths(std::size_t eighths) {
    sort();
    return single_[single_.size() / 8 * eighths].launch_ns;
}

[[gnu::noinline]] void LaunchLog::fold(std::int64_t before_ns) {
    sort();
    const std::size_t earlier =
        std::lower_bound(single_.begin(), single_.end(), Entry{before_ns}, by_launch) - single_.begin();
    const std::size_t count = std::max(earlier, single_.size() / 8);
    folded_until_ns_ = std::max(folded_until_ns_, single_[count - 1].launch_ns);
    add_bulks({single_.data(), count});
    single_.erase(single_.begin(), single_.begin() + static_cast<std::ptrdiff_t>(count));
    sorted_ = single_.size();
    if (bulks_.size() <= max_bulks) return;
    bulk_size_ = std::min(2 * bulk_size_, 1U << 28U);
    add_bulks(std::exchange(bulks_, {}));
}

void LaunchLog::add_bulks(std::span<const Entry> entries) {
    const std::size_t earlier = bulks_.size();
    boost::unordered_flat_map<std::pair<std::uint32_t, bool>, std::size_t> open;  // each thread's
    for (const Entry& entry : entries) {
        const auto [place, is_first] = open.try_emplace({entry.thread, bool{entry.is_call}});
        if (is_first || bulks_[place->second].count >= bulk_size_) {
            place->second = bulks_.size();
            bulks_.push_back({entry.launch_ns, 0, nullptr, entry.thread, 0, false, entry.is_call});
        }
        Entry& bulk = bulks_[place->second];
        bulk.count = static_cast<std::uint32_t>(bulk.count + entry.count) & 0x3FFF'FFFFU;  // each is below half of that
        bulk.is_kept = bulk.is_kept || entry.is_kept;
        bulk.device_ns = saturated_sum(bulk.device_ns, entry.device_ns);
    }
    sort_after(bulks_, earlier);
}

std::span<const LaunchLog::Entry> LaunchLog::between(std::span<const Entry> entries, std::int64_t start_ns,
                                                     std::int64_t end_ns) {
    const auto first = std::lower_bound(entries.begin(), entries.end(), Entry{start_ns}, by_launch);
    return {first, std::upper_bound(first, entries.end(), Entry{end_ns}, by_launch)};
}

}  // namespace npupipe::actors
