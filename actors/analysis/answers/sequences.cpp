#include "answers/sequences.hpp"

#include <algorithm>
#include <map>

namespace npupipe::actors {
namespace {

using Kernels = std::vector<core::Name>;

/// Its occurrences could overlap, and then not all of them could be fused.
bool ends_as_it_begins(const Kernels& kernels) {
    for (auto tail = kernels.begin() + 1; tail != kernels.end(); ++tail) {
        if (std::equal(tail, kernels.end(), kernels.begin())) return true;
    }
    return false;
}

bool share_neighbours(const Kernels& a, const Kernels& b) {
    for (auto pair = a.begin(); pair + 1 != a.end(); ++pair) {
        if (std::search(b.begin(), b.end(), pair, pair + 2) != b.end()) return true;
    }
    return false;
}

bool is_better(const Sequences::Candidate& a, const Sequences::Candidate& b) {
    if (a.launches_saved() != b.launches_saved()) return a.launches_saved() > b.launches_saved();
    if (a.ns != b.ns) return a.ns > b.ns;
    return std::lexicographical_compare(a.kernels.begin(), a.kernels.end(), b.kernels.begin(), b.kernels.end(),
                                        [](core::Name x, core::Name y) { return core::view(x) < core::view(y); });
}

}  // namespace

std::string Sequences::Candidate::text() const {
    std::string text;
    for (const core::Name kernel : kernels) text.append(text.empty() ? "" : " > ").append(core::view(kernel));
    return text;
}

std::size_t Sequences::Hash::operator()(const History& history) const {
    std::size_t hash = 0;
    for (const core::Name name : history) hash = 31 * hash + reinterpret_cast<std::uintptr_t>(name);
    return hash;
}

[[gnu::noinline]] Sequences::Totals* Sequences::totals_of(const Stream& stream) {
    History history{};
    for (std::size_t i = 0; i < stream.length; ++i) history[i] = stream.names[(stream.newest + i) % max_length];
    if (const auto known = by_history_.find(history); known != by_history_.end()) return known->second;
    if (totals_.size() == max_histories) return nullptr;
    return by_history_[history] = &totals_.emplace_back(Totals{history});
}

void Sequences::add(const TaskFacts& task) {
    if (task.role == Role::other) return;
    Stream& stream = streams_[task.stream];
    if (task.role != Role::computing || !task.is_inside() || task.duration_ns() >= short_kernel_ns) {
        stream.length = 0;
        stream.latest = nullptr;
        return;
    }
    stream.newest = (stream.newest - 1) % max_length;
    stream.names[stream.newest] = task.name;
    stream.before_ns[stream.newest] = stream.total_ns;
    stream.total_ns += task.duration_ns();
    stream.length = std::min(stream.length + 1, max_length);
    if (stream.length == 1) return;

    Totals* const previous = stream.latest;
    Totals* totals = previous == nullptr ? nullptr : previous->successor;
    if (totals == nullptr || totals->history[0] != task.name) totals = totals_of(stream);
    if (previous != nullptr) previous->successor = totals;
    stream.latest = totals;
    if (totals == nullptr) return;
    ++totals->count;
    for (std::size_t i = 1; i < max_length; ++i) {
        totals->ns[i] += stream.total_ns - stream.before_ns[(stream.newest + i) % max_length];
    }
}

std::vector<Sequences::Candidate> Sequences::ranked(std::size_t most) const {
    std::map<History, std::pair<std::int64_t, std::int64_t>> sequences;  // their counts and times
    for (const Totals& totals : totals_) {
        const History& history = totals.history;
        History part{history[0]};
        for (std::size_t i = 1; i < max_length && history[i] != nullptr; ++i) {
            part[i] = history[i];
            auto& [count, ns] = sequences[part];
            count += totals.count;
            ns += std::clamp<std::int64_t>(static_cast<std::int64_t>(totals.ns[i]), 0, std::int64_t{1} << 49U);
        }
    }
    std::vector<Candidate> all;
    for (const auto& [part, totals] : sequences) {
        if (totals.first < least_count) continue;
        Kernels kernels{std::make_reverse_iterator(std::find(part.begin(), part.end(), nullptr)), part.rend()};
        if (!ends_as_it_begins(kernels)) all.push_back({std::move(kernels), totals.first, totals.second});
    }
    std::sort(all.begin(), all.end(), is_better);

    std::vector<Candidate> best;
    for (const Candidate& candidate : all) {
        const auto covers = [&](const Candidate& better) {
            return 2 * better.count > candidate.count && share_neighbours(better.kernels, candidate.kernels);
        };
        if (best.size() < most && std::none_of(best.begin(), best.end(), covers)) best.push_back(candidate);
    }
    return best;
}

}  // namespace npupipe::actors
