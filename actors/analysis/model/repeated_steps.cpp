#include "model/repeated_steps.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "model/repetition.hpp"

namespace npupipe::actors {
namespace {

/// Streams interleave differently each time, so repetition shows only within one.
std::vector<std::size_t> on_busiest_stream(ModelKernels kernels) {
    boost::unordered_flat_map<std::uint32_t, std::size_t> counts;
    for (auto run = kernels.begin(); run != kernels.end();) {
        const auto end =
            std::find_if(run, kernels.end(), [&](const ModelKernel& k) { return k.stream != run->stream; });
        counts[run->stream] += end - run;
        run = end;
    }
    std::pair<std::size_t, std::uint32_t> busiest{};
    for (const auto& [stream, count] : counts) busiest = std::max(busiest, {count, stream});
    std::vector<std::size_t> positions;
    positions.reserve(busiest.first);
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        if (kernels[i].stream == busiest.second) positions.push_back(i);
    }
    return positions;
}

/// The shortest start of a unit that occurs only once in it. Empty if that is more than half of the unit.
Symbols opening_of(Symbols unit) {
    for (std::size_t length = 2; 2 * length <= unit.size(); length *= 2) {
        if (occurrences(unit.first(length), unit).size() == 1) return unit.first(length);
    }
    return {};
}

}  // namespace

/// A step may replay several graphs, one after the other. So only a graph that starts like the first one starts a step.
std::vector<RepeatedSteps::Extent> RepeatedSteps::replays(ModelKernels kernels) {
    std::vector<Extent> steps;
    std::size_t replayed = 0;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        replayed += kernels[i].is_replayed ? 1 : 0;
        if (!kernels[i].starts_replay) continue;
        if (replay_opener_ == nullptr) replay_opener_ = kernels[i].name;
        if (kernels[i].name != replay_opener_) continue;
        if (!steps.empty()) steps.back().end = i;
        steps.push_back({i, kernels.size()});
    }
    if (2 * replayed < kernels.size()) steps.clear();
    return steps;
}

std::vector<RepeatedSteps::Extent> RepeatedSteps::repeats(ModelKernels kernels) {
    const std::vector<std::size_t> positions = on_busiest_stream(kernels);
    std::vector<std::uint32_t> names;
    names.reserve(positions.size());
    for (const std::size_t position : positions) names.push_back(kernels[position].name->id);

    std::vector<std::size_t> starts = occurrences(unit_, names);
    if (2 * starts.size() * unit_.size() < names.size()) {
        const Symbols unit = repeating_unit(names);
        std::vector<std::size_t> found = occurrences(unit, names);
        if (unit.size() > 1 && 2 * found.size() * unit.size() >= names.size()) {
            unit_.assign(unit.begin(), unit.end());
            starts = std::move(found);
        }
    }

    std::vector<Extent> steps;
    const auto add = [&](std::size_t begin, std::size_t end) {
        steps.push_back({positions[begin], end < positions.size() ? positions[end] : kernels.size()});
    };
    // Between the exact repeats, kernels that open as a step does and are about as many are a step that differs.
    const Symbols opening = opening_of(unit_);
    const auto add_differing = [&](std::size_t from, std::size_t until) {
        const std::vector<std::size_t> found = occurrences(opening, Symbols{names}.subspan(from, until - from));
        for (std::size_t i = 0; i < found.size(); ++i) {
            const std::size_t length = (i + 1 < found.size() ? found[i + 1] : until - from) - found[i];
            if (2 * length >= unit_.size() && length <= 2 * unit_.size())
                add(from + found[i], from + found[i] + length);
        }
    };
    std::size_t covered = 0;
    for (const std::size_t start : starts) {
        if (start > covered) add_differing(covered, start);
        add(start, covered = start + unit_.size());
    }
    if (names.size() - covered >= unit_.size()) add_differing(covered, names.size());
    return steps;
}

std::size_t RepeatedSteps::assign(ModelKernels kernels, bool are_last) {
    std::vector<Extent> steps = replays(kernels);
    if (steps.empty()) steps = repeats(kernels);
    std::size_t settled = are_last ? kernels.size() : kernels.size() / 2;
    for (const Extent& step : steps) {
        // The last one waits for the next search, which finds where it ends.
        if (!are_last && &step == &steps.back() && step.begin >= kernels.size() / 2) return step.begin;
        ++latest_step_;
        for (std::size_t i = step.begin; i < step.end; ++i) kernels[i].step = latest_step_;
        settled = std::max(settled, step.end);
    }
    return settled;
}

}  // namespace npupipe::actors
