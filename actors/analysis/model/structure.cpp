#include "model/structure.hpp"

#include <algorithm>

#include "model/blocks.hpp"

namespace npupipe::actors {
namespace {

bool has_role(std::span<const ModelKernel> kernels, OpRoles roles) {
    return std::any_of(kernels.begin(), kernels.end(), [&](const ModelKernel& each) { return roles.has(each.role()); });
}

constexpr OpRoles input_roles{OpRole::embedding, OpRole::gather, OpRole::convolution, OpRole::send_receive};

/// A profile can start in the middle of a stack. The places of those layers in the model are then unknown.
bool starts_midway(const std::vector<Stack>& stacks, std::span<const ModelKernel> kernels) {
    if (stacks.size() < 2) return false;
    if (stacks[0].is_backward) return !stacks[1].is_backward && stacks[1].layers.size() > stacks[0].layers.size();
    if (has_role(kernels.first(stacks[0].begin()), input_roles)) return false;
    const auto attention = [&](const Stack& stack) { return kernels[stack.layers.back().attention].name; };
    const auto next = std::find_if(stacks.begin() + 1, stacks.end(), [&](const Stack& other) {
        return !other.is_draft && attention(other) == attention(stacks[0]);
    });
    if (next == stacks.end() || next->layers.size() == stacks[0].layers.size()) return false;
    // The next stack is shorter if the profile ends in it. Its input shows that the first one had an input too.
    const std::span<const ModelKernel> between = kernels.first(next->begin()).subspan(stacks[0].end());
    const bool is_same_model = has_role(between, {OpRole::sampling}) || next->form == stacks[0].form;
    return next->layers.size() > stacks[0].layers.size() ||
           (next + 1 == stacks.end() && is_same_model && has_role(between, input_roles));
}

LayerKind kind_of(const FoundLayer& layer, const Stack& stack) {
    if (stack.is_draft) return LayerKind::draft;
    if (stack.is_backward) return layer.has_experts ? LayerKind::moe_backward : LayerKind::dense_backward;
    return layer.has_experts ? LayerKind::moe : LayerKind::dense;
}

}  // namespace

Structure::Structure(bool has_framework_steps, Consumer consumer)
    : consumer_{std::move(consumer)}, source_{has_framework_steps ? StepSource::torch : StepSource::repetition} {}

void Structure::add(const OrderedTask& task) {
    if (task.role == Role::graph_start) has_graph_starts_ = replay_is_due_ = true;
    if (!task.is_kernel()) return;
    std::uint64_t step = task.step == NPUPIPE_NONE ? no_step : task.step;
    if (source_ != StepSource::torch) {
        marks_.forget_before(task.start_ns);
        step = marks_.at(task.start_ns).value_or(no_step);
        if (step != no_step) source_ = StepSource::marks;
    }
    bool starts_replay = false;
    if (task.is_replayed && task.role == Role::computing) {
        // A table of kernels does not list the tasks that start a graph.
        starts_replay = has_graph_starts_ ? std::exchange(replay_is_due_, false)
                                          : std::exchange(replay_id_, task.replay_id) != task.replay_id;
    }
    const bool communicates = task.role == Role::communicating;
    OperatorKnowledge known = task.known;
    if (communicates && known.role != OpRole::send_receive) known = {OpRole::communication};
    const KernelOrigin origin{task.call_ns, task.launch_ns, task.call_thread, task.thread};
    window_.push_back({task.stretch, task.start_ns, task.duration_ns(), origin, task.name, step, task.stream, task.rows,
                       task.operator_row, known, task.selection, communicates, task.is_replayed, starts_replay});
    if (window_.size() >= room_) settle(Urge::full);
}

/// Whether the stacks are runs of a whole model, and not a few layers in a loop or in a network of convolutions.
bool Structure::shows_steps(const std::vector<Stack>& stacks) const {
    if (stacks.empty()) return false;
    std::size_t layers = 0;
    for (const Stack& stack : stacks) layers += stack.layers.size();
    const auto convolutions = std::count_if(outline_.begin(), outline_.end(), [](const Landmark& each) {
        return each.role == OpRole::convolution && !each.is_backward;
    });
    if (2 * static_cast<std::size_t>(convolutions) > layers + 2) return false;
    const std::span<const ModelKernel> kernels{window_};
    // Where nothing shows a model's input or its output, the replays of a graph are better evidence.
    const auto replays = std::count_if(kernels.begin(), kernels.end(), std::mem_fn(&ModelKernel::starts_replay));
    if (replays > 1 && !has_role(kernels, input_roles) && !has_role(kernels, {OpRole::sampling, OpRole::loss}))
        return false;
    const std::span<const ModelKernel> before = kernels.first(stacks[0].begin());
    const std::span<const ModelKernel> after = kernels.subspan(stacks[0].end());
    const bool has_head = has_role(after, {OpRole::product}) && !has_role(after, {OpRole::attention});
    return stacks.size() > 1 || has_role(before, input_roles) || has_role(after, {OpRole::sampling, OpRole::loss}) ||
           (has_head && !before.empty());
}

/// How many kernels have labels that later kernels cannot change.
std::size_t Structure::settled_part(const std::vector<Stack>& stacks, Urge urge) const {
    if (urge == Urge::last) return window_.size();
    const std::size_t before_last_quarter = window_.size() - std::min(window_.size(), room_ / 4);
    if (stacks.empty() || stacks.back().end() <= before_last_quarter) return before_last_quarter;
    // The first stack is compared with the second, which must be whole for that.
    return stacks.size() > (is_first_window_ ? 2 : 1) ? stacks[stacks.size() - 2].end() : 0;
}

[[gnu::noinline]] void Structure::settle(Urge urge) {
    const ModelKernels kernels{window_};
    draw_outline(kernels, outline_);
    std::vector<Stack> stacks = finder_.find(kernels, outline_);
    const auto is_loop = [](const Stack& stack) { return stack.layers.size() > max_layers; };
    const bool has_loop = std::any_of(stacks.begin(), stacks.end(), is_loop);
    std::size_t end = has_loop ? settled_part({}, urge) : settled_part(stacks, urge);
    const bool by_repetition = source_ == StepSource::repetition && (has_loop || !shows_steps(stacks));

    const bool is_short = end < window_.size() / 2 || (by_repetition && room_ < repetition_window);
    if (urge == Urge::full && is_short && room_ < max_window) {
        room_ *= 2;
        end = 0;
    } else if (by_repetition) {
        const bool can_search = urge == Urge::last || window_.size() >= usual_window / 4;
        end = can_search ? repeated_steps_.assign(kernels, urge == Urge::last) : 0;
        label_all_blocks(stacks, window_.size());
    } else {
        if (urge == Urge::full && end < window_.size() / 4) end = window_.size();
        std::erase_if(stacks, [&](const Stack& stack) { return stack.begin() >= end; });
        label_all_blocks(stacks, std::max<std::size_t>(end, stacks.empty() ? 0 : stacks.back().end()));
        if (!is_marked() && end > 0) infer_steps(stacks, end, urge == Urge::last);
    }
    if (end > 0) pass_on(stacks, end);
    for (ModelKernel& kernel : window_) kernel.label = {};
}

void Structure::pass_on(const std::vector<Stack>& stacks, std::size_t end) {
    for (const Stack& stack : stacks) {
        if (stack.end() <= end && stack.layers.size() <= max_layers) number_layers(stack);
    }
    is_first_window_ = false;
    consumer_(ModelKernels{window_}.first(end), source_);
    window_.erase(window_.begin(), window_.begin() + static_cast<std::ptrdiff_t>(end));
}

void Structure::label_all_blocks(const std::vector<Stack>& stacks, std::size_t end) {
    const ModelKernels kernels{window_};
    std::size_t from = 0;
    for (const Stack& stack : stacks) {
        label_blocks_between(kernels.subspan(from, stack.begin() - from), follows_forward_stack_, &stack);
        label_blocks(stack, kernels);
        from = stack.end();
        follows_forward_stack_ = !stack.is_backward;
    }
    if (from >= end) return;
    label_blocks_between(kernels.subspan(from, end - from), std::exchange(follows_forward_stack_, false), nullptr);
}

void Structure::infer_steps(const std::vector<Stack>& stacks, std::size_t end, bool is_last) {
    const ModelKernels kernels{window_};
    source_ = StepSource::layers;
    if (std::any_of(outline_.begin(), outline_.end(),
                    [](const Landmark& each) { return each.is_backward && each.role == OpRole::attention; }))
        stack_steps_.expect_training();
    const auto is_update = [](const Landmark& each) { return each.role == OpRole::optimizer; };
    if (is_first_window_ && is_last && std::none_of(outline_.begin(), outline_.end(), is_update))
        stack_steps_.expect_no_optimizer();

    std::size_t from = 0;
    for (const Stack& stack : stacks) {
        const bool is_of_earlier_step = &stack == stacks.data() && is_first_window_ && starts_midway(stacks, kernels);
        if (!is_of_earlier_step) {
            const Stack* const next = &stack == &stacks.back() ? nullptr : &stack + 1;
            const bool loops = next != nullptr && next->is_like(stack) &&
                               !has_role(kernels.first(next->begin()).subspan(stack.end()), {OpRole::sampling});
            stack_steps_.add(kernels.subspan(from, stack.begin() - from), stack,
                             kernels.subspan(stack.begin(), stack.end() - stack.begin()), loops);
            from = stack.end();
        }
    }
    if (from < end) stack_steps_.add_rest(kernels.subspan(from, end - from), is_last);
}

/// A stack that is like an earlier one of its step gets the same numbers. Any other continues the count.
void Structure::number_layers(const Stack& stack) {
    const std::uint64_t step = window_[stack.layers.front().attention].step;
    if (step == no_step || step != window_[stack.layers.back().attention].step) return;
    if (std::exchange(numbered_step_, step) != step) numbered_.clear();
    auto same = std::find_if(numbered_.begin(), numbered_.end(),
                             [&](const Numbered& earlier) { return earlier.stack.is_like(stack); });
    // A backward pass stops early where the lower layers are frozen, or where the profile ends.
    if (same == numbered_.end() && stack.is_backward && !numbered_.empty()) {
        const Stack& latest = numbered_.back().stack;
        if (!latest.is_backward && latest.attentions == stack.attentions && latest.layers.size() > stack.layers.size())
            --same;
    }
    if (same == numbered_.end()) {
        const std::size_t first =
            numbered_.empty() ? 0 : numbered_.back().first_layer + numbered_.back().stack.layers.size();
        if (first + stack.layers.size() > UINT16_MAX) return;
        same = numbered_.insert(same, {stack, first});
    }
    const std::size_t count = same->stack.layers.size();
    for (std::size_t i = 0; i < stack.layers.size(); ++i) {
        const FoundLayer& layer = stack.layers[i];
        const auto number = static_cast<std::uint16_t>(same->first_layer + (stack.is_backward ? count - 1 - i : i));
        const LayerKind kind = kind_of(layer, stack);
        bool is_first = true;
        for (std::uint32_t at = layer.begin; at < layer.end; ++at) {
            ModelKernel& kernel = window_[at];
            if (kernel.step != step) continue;
            kernel.label.layer = number;
            kernel.label.layer_kind = kind;
            kernel.starts_layer = std::exchange(is_first, false);
        }
    }
}

}  // namespace npupipe::actors
