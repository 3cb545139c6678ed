#include "analyses/answers/sequences.hpp"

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

void Sequences::add(const TaskFacts& task) {
    Stream& stream = streams_[task.stream];
    if (task.role != Role::computing || task.duration_ns() >= short_kernel_ns) {
        if (task.role != Role::other) stream.history = {};
        return;
    }
    std::shift_right(stream.history.begin(), stream.history.end(), 1);
    std::shift_right(stream.starts_ns.begin(), stream.starts_ns.end(), 1);
    stream.history[0] = task.name;
    stream.starts_ns[0] = task.start_ns;
    if (stream.history[1] == nullptr) return;

    if (histories_.size() == max_histories && !histories_.contains(stream.history)) return;
    Totals& totals = histories_[stream.history];
    ++totals.count;
    for (std::size_t i = 1; i < max_length; ++i) totals.ns[i] += static_cast<double>(task.end_ns - stream.starts_ns[i]);
}

std::vector<Sequences::Candidate> Sequences::ranked(std::size_t most) const {
    std::map<History, std::pair<std::int64_t, std::int64_t>> sequences;  // their counts and times
    for (const auto& [history, totals] : histories_) {
        History part{history[0]};
        for (std::size_t i = 1; i < max_length && history[i] != nullptr; ++i) {
            part[i] = history[i];
            auto& [count, ns] = sequences[part];
            count += totals.count;
            ns += static_cast<std::int64_t>(std::clamp(totals.ns[i], 0.0, 0x1p49));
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
