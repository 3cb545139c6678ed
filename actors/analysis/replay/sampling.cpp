#include "replay/sampling.hpp"

#include <algorithm>

namespace npupipe::actors::replay {
namespace {

constexpr std::size_t max_kinds = 8;
/// Steps of a kind are replayed until there are this many, or until they have this many kernels. Short steps vary most.
constexpr std::size_t max_steps = 16;
constexpr std::uint64_t enough_kernels = 3000;
/// A run without steps is replayed whole if it has no more kernels than these pieces would have.
constexpr std::uint64_t pieces_of_run = 3;
constexpr std::uint64_t kernels_in_piece = 4096;
/// Even a short step is replayed after this many tasks, which the delays are measured on too.
constexpr std::uint64_t least_lead_in = 128;

void replay_step(const RecordedRun& run, const KernelRange& kernels, Forecaster& forecaster) {
    TaskRecorder::Window window = run.tasks.read(
        kernels, std::clamp<std::uint64_t>(2 * kernels.size(), least_lead_in, TaskRecorder::max_lead_in));
    if (window.tasks.empty()) return;
    std::vector<Label> labels;
    if (run.model != nullptr)
        labels = run.model->labels.read(window.first_kernel, kernels.last + 1 - window.first_kernel);
    auto label = labels.begin();
    std::int64_t start_ns = window.tasks.front().start_ns;
    std::int64_t end_ns = INT64_MIN;
    for (LabelledTask& task : window.tasks) {
        if (task.is_kernel() && label != labels.end()) task.label = *label++;
        if (task.launch_ns == 0) continue;
        start_ns = std::min({start_ns, task.launch_ns, task.call_ns == 0 ? INT64_MAX : task.call_ns});
        end_ns = std::max(end_ns, task.start_ns);
    }
    forecaster.add({std::move(window.tasks), run.calls.between(start_ns, end_ns), run.lists_calls, run.lists_waits});
}

/// For each kind, the recorded steps that are nearest to its median.
std::vector<std::vector<ModelStep>> typical_steps(const RecordedRun& run, std::span<const StepKind> kinds) {
    std::vector<std::vector<ModelStep>> typical(kinds.size());
    run.model->steps.for_each([&](const ModelStep& step) {
        const auto kind =
            std::find_if(kinds.begin(), kinds.end(), [&](const StepKind& each) { return each.name == step.kind; });
        if (kind == kinds.end() || !step.is_kept || step.is_cut) return;
        if (!run.tasks.holds({step.first_kernel, step.last_kernel})) return;
        // The run's first step lacks the gap before its first kernel, so it stands for the others only if it must.
        const auto distance = [&](const ModelStep& each) {
            return std::pair{each.first_kernel == 0, std::abs(each.time_ns - kind->median_ns)};
        };
        std::vector<ModelStep>& steps = typical[kind - kinds.begin()];
        const auto place = std::find_if(steps.begin(), steps.end(),
                                        [&](const ModelStep& each) { return distance(step) < distance(each); });
        steps.insert(place, step);
        if (steps.size() > max_steps) steps.pop_back();
    });
    return typical;
}

std::vector<Forecast> forecasts_of_kinds(const RecordedRun& run, const Forecaster& blank) {
    const std::span<const StepKind> kinds =
        std::span{run.model->kinds}.first(std::min(run.model->kinds.size(), max_kinds));
    const std::vector<std::vector<ModelStep>> typical = typical_steps(run, kinds);
    std::vector<Forecast> forecasts;
    for (std::size_t i = 0; i < kinds.size(); ++i) {
        Forecaster forecaster = blank;
        std::uint64_t kernels = 0;
        for (const ModelStep& step : typical[i]) {
            const bool is_typical = 10 * std::abs(step.time_ns - kinds[i].median_ns) <= kinds[i].median_ns;
            if (!forecaster.is_empty() && (kernels >= enough_kernels || !is_typical || step.first_kernel == 0)) break;
            if (!forecaster.wants_more()) break;
            const KernelRange range{step.first_kernel, step.last_kernel};
            replay_step(run, range, forecaster);
            kernels += range.size();
        }
        if (forecaster.is_empty() || kinds[i].median_ns <= 0) continue;
        Forecast& forecast = forecasts.emplace_back(std::move(forecaster).finish(kinds[i].median_ns));
        forecast.kind = kinds[i].name;
        forecast.steps = kinds[i].count;
    }
    return forecasts;
}

std::vector<Forecast> forecast_of_whole_run(const RecordedRun& run, Forecaster forecaster) {
    const KernelRange inside = *run.tasks.inside();
    if (inside.size() <= pieces_of_run * kernels_in_piece) {
        if (run.tasks.holds(inside)) replay_step(run, inside, forecaster);
    } else {
        const std::uint64_t part = std::min(inside.size(), TaskRecorder::stretch_tasks / 2) / pieces_of_run;
        for (std::uint64_t i = 0; i < pieces_of_run; ++i) {
            const std::uint64_t first = inside.first + i * part + (part - kernels_in_piece) / 2;
            const KernelRange piece{first, first + kernels_in_piece - 1};
            if (run.tasks.holds(piece)) replay_step(run, piece, forecaster);
        }
    }
    std::vector<Forecast> forecasts;
    if (!forecaster.is_empty()) forecasts.push_back(std::move(forecaster).finish(run.tasks.inside_ns()));
    return forecasts;
}

}  // namespace

std::vector<Forecast> forecasts_of(const RecordedRun& run, const Questions& questions,
                                   const std::vector<core::Name>& subjects) {
    if (!run.tasks.has_kept()) return {};
    const Forecaster blank{questions, subjects};
    const bool has_steps = run.model != nullptr && !run.model->kinds.empty();
    return has_steps ? forecasts_of_kinds(run, blank) : forecast_of_whole_run(run, blank);
}

}  // namespace npupipe::actors::replay
