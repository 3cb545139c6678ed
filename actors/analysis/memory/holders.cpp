#include "memory/holders.hpp"

#include <algorithm>

#include "support/saturated_sum.hpp"

namespace npupipe::actors {
namespace {

class HolderSums {
public:
    void add(std::string_view name, std::int64_t bytes) {
        auto found = sums_.find(name);
        if (found == sums_.end()) found = sums_.emplace(name, MemoryHolder{std::string{name}}).first;
        found->second.count += bytes < 0 ? -1 : 1;
        found->second.bytes = saturated_sum(found->second.bytes, bytes);
    }

    /// What `total` has beyond the sums was allocated before profiling began, or the profile does not list it.
    std::vector<MemoryHolder> ranked(std::int64_t total) const {
        std::vector<MemoryHolder> holders;
        for (const auto& [name, holder] : sums_) {
            if (holder.bytes <= 0) continue;
            holders.push_back(holder);
            total = saturated_sum(total, -holder.bytes);
        }
        if (total > 0) {
            holders.emplace_back().name = MemoryHolders::earlier;
            holders.back().bytes = total;
        }
        std::stable_sort(holders.begin(), holders.end(),
                         [](const auto& a, const auto& b) { return a.bytes > b.bytes; });
        if (holders.size() <= MemoryHolders::max_listed) return holders;
        MemoryHolder others{"(others)"};
        for (const MemoryHolder& holder : std::span{holders}.subspan(MemoryHolders::max_listed)) {
            others.count += holder.count;
            others.bytes = saturated_sum(others.bytes, holder.bytes);
        }
        holders.resize(MemoryHolders::max_listed);
        holders.push_back(others);
        return holders;
    }

private:
    std::map<std::string, MemoryHolder, std::less<>> sums_;
};

std::vector<MemoryHolder> vendor_modules_at(const MemoryHistory& history, const ComponentMemory& peak) {
    std::map<std::string_view, ModuleMemory> latest;
    history.vendor_modules().for_each([&](const ModuleMemory& sample) {
        if (sample.at.device != peak.device || sample.at.time_ns > peak.most.time_ns) return;
        ModuleMemory& known = latest.try_emplace(core::view(sample.name), sample).first->second;
        if (sample.at.time_ns > known.at.time_ns) known = sample;
    });
    HolderSums sums;
    for (const auto& [name, sample] : latest)
        sums.add(name, static_cast<std::int64_t>(std::min<std::uint64_t>(sample.bytes, INT64_MAX)));
    std::vector<MemoryHolder> holders = sums.ranked(0);
    for (MemoryHolder& holder : holders) holder.count = 0;
    return holders;
}

}  // namespace

MemoryHolders holders_of(const MemoryHistory& history, const ComponentMemory& peak, const ModulesAt& modules_at) {
    HolderSums operators;
    HolderSums modules;
    bool has_lives = false;
    bool has_modules = false;
    std::vector<std::int64_t> times_ns;  // of the allocations whose module is still to be found
    std::vector<std::int64_t> sizes;
    const auto find_modules = [&] {
        const std::vector<std::string> paths = modules_at(times_ns);
        for (std::size_t i = 0; i < paths.size(); ++i) {
            has_modules |= !paths[i].empty();
            modules.add(paths[i].empty() ? "(outside any module)" : std::string_view{paths[i]}, sizes[i]);
        }
        times_ns.clear();
        sizes.clear();
    };
    const std::int64_t peak_ns = peak.most.time_ns;
    history.lives().for_each([&](const MemoryLife& life) {
        constexpr std::size_t lives_in_piece = 1 << 16;
        if (life.device != peak.device) return;
        has_lives = true;
        if (life.allocated_ns > peak_ns || (life.released_ns != 0 && life.released_ns <= peak_ns)) return;
        operators.add(core::view(life.op_name).empty() ? "(unknown operator)" : core::view(life.op_name), life.bytes);
        times_ns.push_back(life.allocated_ns);
        sizes.push_back(life.bytes);
        if (times_ns.size() == lives_in_piece) find_modules();
    });
    find_modules();

    MemoryHolders holders{.vendor_modules = vendor_modules_at(history, peak)};
    if (!has_lives || peak.most.allocated < 0) return holders;
    holders.operators = operators.ranked(peak.most.allocated);
    if (has_modules) holders.modules = modules.ranked(peak.most.allocated);
    return holders;
}

}  // namespace npupipe::actors
