#include "replay/forecast.hpp"

#include <algorithm>
#include <cmath>

#include "replay/bounds.hpp"

namespace npupipe::actors::replay {
namespace {

/// The median steps of two runs differ by about this share of their time, even without a change.
constexpr double noise_share = 0.0065;

/// What a step has for the changes to act on.
struct Openings {
    std::int64_t kernels = 0;
    std::int64_t launched = 0;  ///< kernels whose launch is known
    std::int64_t single = 0;    ///< kernels outside a graph
    bool computes = false;
    bool has_collectives = false;
    std::map<Pattern, std::int64_t> patterns;  ///< the time of each

    explicit Openings(const Recording& step) {
        for (const LabelledTask& task : step.tasks) {
            if (!task.is_in_step || !task.is_kernel()) continue;
            ++kernels;
            launched += task.launch_ns != 0 ? 1 : 0;
            single += task.is_in_graph ? 0 : 1;
            computes |= task.work == Work::computing;
            has_collectives |= task.work == Work::collective;
            const Pattern pattern = task.label.pattern;
            if (pattern != Pattern::none && !is_repeated_work(pattern)) patterns[pattern] += task.ns();
        }
    }

    Change all() const { return {single > 1, !patterns.empty(), has_collectives && computes}; }
};

Change part_that_applies(Change change, const Change& possible, const Recording& step) {
    change.graph &= possible.graph;
    change.fuse &= possible.fuse;
    change.overlap &= possible.overlap;
    std::erase_if(change.speedups, [&](const Speedup& speedup) {
        return std::none_of(step.tasks.begin(), step.tasks.end(),
                            [&](const LabelledTask& task) { return task.is_in_step && speedup.matches(task); });
    });
    return change;
}

bool only_removes_work(const Change& change) {
    return !change.graph && !change.overlap &&
           std::all_of(change.speedups.begin(), change.speedups.end(),
                       [](const Speedup& speedup) { return speedup.factor >= 1; });
}

/// A host that never waits for the device may be far ahead of it. In the long run the slower of the two sets the pace.
std::int64_t steady_ns(const Dependencies& graph, const Change& change, const Assumptions& assumptions,
                       std::int64_t unchanged_ns) {
    const Replay replay{graph, change, assumptions};
    const std::int64_t host_ns = graph.step_has_blocking_call ? 0 : std::min(replay.host_ns(), unchanged_ns);
    const std::int64_t ns = std::max(replay.step_ns(), host_ns);
    return only_removes_work(change) ? std::min(ns, unchanged_ns) : ns;
}

}  // namespace

void Forecaster::choose_changes(const Recording& step) {
    const Openings openings{step};
    const Change possible = openings.all();
    forecast_.is_replayed = 2 * openings.launched > openings.kernels;
    for (const auto& [pattern, ns] : openings.patterns) forecast_.patterns.push_back(pattern);
    std::stable_sort(forecast_.patterns.begin(), forecast_.patterns.end(),
                     [&](Pattern a, Pattern b) { return openings.patterns.at(a) > openings.patterns.at(b); });

    std::vector<Prediction>& predictions = forecast_.predictions;
    const auto add = [&](const Change& change, const std::string& text, bool is_asked) {
        const auto same = std::find_if(predictions.begin(), predictions.end(),
                                       [&](const Prediction& each) { return each.text == text; });
        if (same != predictions.end()) {
            same->is_asked |= is_asked;
        } else {
            sums_.push_back({part_that_applies(change, possible, step)});
            predictions.push_back({text, change, is_asked, sums_.back().change.size() == change.size()});
        }
    };
    for (const Change& change : {Change{}, Change{possible.graph}, Change{false, possible.fuse},
                                 Change{false, false, possible.overlap}, possible}) {
        add(change, change.text(), false);
    }
    Change together;
    for (const Questions::Question& question : questions_.all) {
        add(question.change, question.text, true);
        together.add(question.change);
    }
    const auto is_together = [&](const Questions::Question& each) { return each.change.text() == together.text(); };
    if (!together.is_none() && std::none_of(questions_.all.begin(), questions_.all.end(), is_together))
        add(together, together.text(), true);
}

void Forecaster::add(Recording step) {
    const std::int64_t step_ns = measured_ns(step);
    if (step_ns <= 0) return;
    if (sums_.empty()) choose_changes(step);
    measured_ns_ += step_ns;
    if (forecast_.is_replayed) return add_replays(dependencies_of(std::move(step)), step_ns);
    for (Sums& sums : sums_) {
        const Bounds bounds = bounds_of(step, sums.change);
        sums.likely_ns += bounds.ranked_ns;
        sums.low_ns += bounds.low_ns;
        sums.high_ns += bounds.high_ns;
    }
}

void Forecaster::add_replays(const Dependencies& graph, std::int64_t step_ns) {
    const Replay unchanged{graph, {}, likely};
    add_path(graph, unchanged);
    const std::int64_t unchanged_ns = unchanged.step_ns();
    for (Sums& sums : sums_) {
        const Change& change = sums.change;
        const auto with = [&](const Assumptions& assumptions) {
            return change.is_none() ? unchanged_ns : steady_ns(graph, change, assumptions, unchanged_ns);
        };
        const std::array times{with(likely), with(hopeful), with(cautious)};
        sums.likely_ns += times.front();
        sums.low_ns += *std::min_element(times.begin(), times.end());
        sums.high_ns += *std::max_element(times.begin(), times.end());
        const double gain = static_cast<double>(unchanged_ns - times.front()) / static_cast<double>(step_ns);
        sums.least_gain = std::min(sums.least_gain, gain);
        sums.most_gain = std::max(sums.most_gain, gain);
    }
    for (const core::Name subject : subjects_) {
        const Change doubled{.speedups = {{.factor = 2, .subject = subject}}};
        forecast_.doubling_gains[subject] += unchanged_ns - steady_ns(graph, doubled, likely, unchanged_ns);
    }
}

void Forecaster::add_path(const Dependencies& graph, const Replay& replay) {
    const auto add_to_shares = [&](const LabelledTask& task, std::int64_t PathShare::*field, std::int64_t ns) {
        const core::Name type = task.work == Work::computing && task.type != nullptr ? task.type : task.name;
        for (PathShare* share :
             {&forecast_.blocks[task.label.block], &forecast_.names[task.name], &forecast_.types[type]}) {
            share->*field += ns;
            share->is_kept |= task.is_kept;
        }
    };
    for (const LabelledTask& task : graph.tasks) {
        if (task.is_in_step && task.is_kernel()) add_to_shares(task, &PathShare::total_ns, task.ns());
    }
    const bool is_first = forecast_.path.empty();
    for (const PathPiece& piece : replay.critical_path()) {
        forecast_.resources.at(static_cast<std::size_t>(piece.resource)) += piece.ns;
        if (piece.resource <= Resource::communication) add_to_shares(*piece.task, &PathShare::on_path_ns, piece.ns);
        if (!is_first || forecast_.path.size() == Forecast::max_pieces) continue;
        if (piece.task == nullptr) {
            forecast_.path.push_back({piece.start_ns, piece.ns, piece.resource, nullptr, NPUPIPE_NONE});
        } else if (piece.task->is_kept) {
            const std::uint32_t stream = piece.task->communicates() ? NPUPIPE_NONE : piece.task->stream;
            forecast_.path.push_back({piece.start_ns, piece.ns, piece.resource, piece.task->name, stream});
        }
    }
}

Forecast Forecaster::finish(std::int64_t median_ns) && {
    const double scale = static_cast<double>(median_ns) / static_cast<double>(measured_ns_);
    const auto of_median = [&](std::int64_t ns) -> std::int64_t {
        return std::llround(static_cast<double>(ns) * scale);
    };
    forecast_.measured_ns = median_ns;
    // What the replay gets wrong without a change, it is taken to get wrong with one too.
    const std::int64_t error_ns = forecast_.is_replayed ? of_median(sums_.front().likely_ns) - median_ns : 0;
    for (std::size_t i = 0; i < sums_.size(); ++i) {
        Prediction& prediction = forecast_.predictions[i];
        const Sums& sums = sums_[i];
        prediction.low_ns = of_median(sums.low_ns);
        prediction.high_ns = of_median(sums.high_ns);
        prediction.ranked_ns = of_median(sums.likely_ns);
        if (!forecast_.is_replayed) continue;
        const std::int64_t shift_ns = i == 0 ? 0 : error_ns;
        const std::int64_t predicted_ns = std::max<std::int64_t>(of_median(sums.likely_ns) - shift_ns, 0);
        const std::int64_t likely_ns = of_median(sums.likely_ns);
        const double spread = i == 0 ? 0 : (sums.most_gain - sums.least_gain) / 4;
        // These errors have different causes, so they add up as squares.
        const double margin_ns = std::hypot(noise_share * static_cast<double>(predicted_ns),
                                            spread * static_cast<double>(median_ns), static_cast<double>(error_ns));
        const auto with_margin = [&](std::int64_t ns) -> std::int64_t {
            return std::llround(std::hypot(static_cast<double>(ns), margin_ns));
        };
        prediction.predicted_ns = prediction.ranked_ns = predicted_ns;
        prediction.low_ns = std::max<std::int64_t>(predicted_ns - with_margin(likely_ns - prediction.low_ns), 0);
        prediction.high_ns = predicted_ns + with_margin(prediction.high_ns - likely_ns);
    }
    for (auto& [subject, ns] : forecast_.doubling_gains) ns = of_median(ns);
    for (std::int64_t& ns : forecast_.resources) ns = of_median(ns);
    const auto scale_shares = [&](auto& shares) {
        for (auto& [key, share] : shares)
            share = {of_median(share.on_path_ns), of_median(share.total_ns), share.is_kept};
    };
    scale_shares(forecast_.blocks);
    scale_shares(forecast_.names);
    scale_shares(forecast_.types);
    return std::move(forecast_);
}

}  // namespace npupipe::actors::replay
