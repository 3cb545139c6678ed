#include "model/step_sums.hpp"

#include <algorithm>

namespace npupipe::actors {
namespace {

/// Whether a layer is the one that follows another in one run through the model.
bool continues_pass(const Label& earlier, const Label& label) {
    if (label.layer_kind == LayerKind::draft || label.is_backward() != earlier.is_backward()) return false;
    return label.layer == earlier.layer + (label.is_backward() ? -1 : 1);
}

}  // namespace

[[gnu::flatten]] void StepSums::add(ModelKernels kernels, StepSource source) {
    for (ModelKernel& kernel : kernels) {
        const std::uint64_t ordinal = ordinal_++;
        if (kernel.step == no_step) {
            other_kernels_ += kernel.is_kept() ? 1 : 0;
            kernel.label.layer_kind = LayerKind::none;
            // Models number their iterations alike, so one that has ended must not be taken up again.
            while (source == StepSource::marks && !open_.empty()) close_first();
            continue;
        }
        OpenStep& step = !open_.empty() && open_.back().number == kernel.step && open_.back().source == source
                             ? open_.back()
                             : step_of(kernel, source);
        StepFigures& figures = step.figures;
        if (figures.kernels++ == 0) {
            figures.stretch = kernel.stretch;
            figures.pause_ns = kernel.stretch.idle_ns;
            figures.step.first_kernel = ordinal;
        } else {
            figures.stretch += kernel.stretch;
        }
        figures.step.last_kernel = ordinal;
        figures.step.is_kept |= kernel.is_kept();
        figures.is_inside |= kernel.is_inside();
        step.has_outside |= !kernel.is_inside();
        if (kernel.duration_ns > figures.longest_ns) {
            figures.longest_ns = kernel.duration_ns;
            figures.longest = kernel.name;
        }
        kernel.label.step = figures.step.number;
        if (kernel.label.is_in_layer()) add_to_layer(step, kernel);
        step.evidence.add(kernel);
        step.parts.add(kernel);
    }
}

[[gnu::noinline]] StepSums::OpenStep& StepSums::step_of(const ModelKernel& kernel, StepSource source) {
    const auto open = std::find_if(open_.begin(), open_.end(), [&](const OpenStep& step) {
        return step.number == kernel.step && step.source == source;
    });
    if (open != open_.end()) return *open;
    if (open_.size() == (source == StepSource::torch ? max_open : 1)) close_first();
    OpenStep& step = open_.emplace_back();
    step.number = kernel.step;
    step.source = source;
    step.figures.step.number = static_cast<std::uint32_t>(std::min<std::uint64_t>(kernel.step, NPUPIPE_NONE - 1));
    std::swap(step.parts, spare_parts_);
    return step;
}

void StepSums::add_to_layer(OpenStep& step, ModelKernel& kernel) {
    Label& label = kernel.label;
    // A kernel on another stream can start after the next layer has.
    constexpr std::ptrdiff_t reach = 4;
    const auto oldest = step.layers.rbegin() + (kernel.starts_layer ? 0 : std::min(reach, std::ssize(step.layers)));
    const auto run = std::find_if(step.layers.rbegin(), oldest, [&](const LayerRun& each) {
        return each.label.layer == label.layer && each.label.layer_kind == label.layer_kind;
    });
    if (run != oldest) {
        run->stretch += kernel.stretch;
        run->is_kept |= kernel.is_kept();
        ++run->kernels;
        label.pass = run->label.pass;
        return;
    }
    if (!step.layers.empty()) {
        const Label& earlier = step.layers.back().label;
        label.pass = static_cast<std::uint16_t>(earlier.pass + (continues_pass(earlier, label) ? 0 : 1));
    }
    constexpr std::size_t most_held = 1024;
    if (step.layers.size() == most_held) write_layers(step, most_held / 2);
    step.layers.push_back({label, kernel.stretch, 1, kernel.is_kept()});
    ++step.layer_runs;

    if (label.layer >= step.seen_layers.size()) step.seen_layers.resize(label.layer + 1U);
    const auto kind = static_cast<std::size_t>(label.layer_kind);
    if ((step.seen_layers[label.layer] >> kind & 1U) == 0) ++step.figures.layers[kind];
    step.seen_layers[label.layer] |= 1U << kind;
}

[[gnu::noinline]] void StepSums::write_layers(OpenStep& step, std::size_t count) {
    for (const LayerRun& run : std::span{step.layers}.first(count)) {
        if (!run.is_kept) continue;
        core::Name& kind = layer_kinds_[static_cast<std::size_t>(run.label.layer_kind)];
        if (kind == nullptr) kind = context_.names.intern(name_of(run.label.layer_kind));
        layers_table_.add_row({cell::integer(device_), cell::integer(static_cast<std::int64_t>(step.number)),
                               cell::integer(run.label.layer), cell::text(kind), cell::integer(run.kernels),
                               cell::duration(run.stretch.end_ns - run.stretch.start_ns),
                               cell::duration(run.stretch.busy_ns), cell::instant(run.stretch.start_ns),
                               cell::integer(run.label.pass)});
    }
    step.layers.erase(step.layers.begin(), step.layers.begin() + static_cast<std::ptrdiff_t>(count));
}

StepSums::Kind& StepSums::kind_of(const OpenStep& step) {
    constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    std::string_view name = step.evidence.kind();
    if (name.empty()) {
        const std::uint64_t signature = step.evidence.signature(step.figures.layer_count());
        const auto place = static_cast<std::size_t>(std::find(signatures_.begin(), signatures_.end(), signature) -
                                                    signatures_.begin());
        if (place == signatures_.size() && place < letters.size()) signatures_.push_back(signature);
        name = place < letters.size() ? letters.substr(place, 1) : "other";
    }
    const auto known =
        std::find_if(kinds_.begin(), kinds_.end(), [&](const Kind& kind) { return core::view(kind.name) == name; });
    return known != kinds_.end() ? *known : kinds_.emplace_back(Kind{context_.names.intern(name), {}});
}

[[gnu::noinline]] void StepSums::close_first(bool is_last) {
    OpenStep& step = open_.front();
    StepFigures& figures = step.figures;
    const Stretch& stretch = figures.stretch;
    const bool has_fewer_layers = fewest_layer_runs_ == 0 || step.layer_runs < fewest_layer_runs_;
    const bool is_unfinished = is_last && steps_.size() >= 2 && !step.evidence.has_ending() && has_fewer_layers &&
                               figures.kernels < fewest_kernels_ - fewest_kernels_ / 10;
    Kind& kind = kind_of(step);
    figures.tokens = step.evidence.tokens();
    figures.step.kind = kind.name;
    figures.step.start_ns = stretch.start_ns;
    figures.step.time_ns = stretch.end_ns - stretch.start_ns;
    figures.step.is_cut = is_unfinished || (context_.profile.is_cut_by_time && figures.is_inside && step.has_outside);
    steps_.add(figures);
    source_ = step.source;
    fewest_kernels_ = std::min(fewest_kernels_, figures.kernels);
    fewest_layer_runs_ = std::min(fewest_layer_runs_, step.layer_runs);

    write_layers(step, step.layers.size());
    if (figures.step.is_kept) {
        constexpr std::array<std::string_view, 4> sources{"torch", "marks", "inferred", "inferred"};
        steps_table_.add_row({cell::integer(device_), cell::integer(static_cast<std::int64_t>(step.number)),
                              cell::text(context_.names.intern(sources.at(static_cast<std::size_t>(step.source)))),
                              cell::instant(stretch.start_ns), cell::duration(figures.step.time_ns),
                              cell::integer(figures.kernels), cell::duration(stretch.busy_ns),
                              cell::duration(stretch.idle_ns),
                              duration_if(!context_.has(NPUPIPE_CAPTURE_NO_LAUNCHES), stretch.late_ns),
                              cell::duration(stretch.computing_ns), cell::text(kind.name),
                              cell::text(figures.step.is_cut ? context_.names.intern("YES") : nullptr)});
    }
    if (figures.counts()) kind.parts.take(step.parts);
    step.parts.clear();
    std::swap(step.parts, spare_parts_);
    open_.pop_front();
}

void StepSums::finish() {
    while (!open_.empty()) close_first(open_.size() == 1);
}

}  // namespace npupipe::actors
