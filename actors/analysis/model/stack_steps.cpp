#include "model/stack_steps.hpp"

#include <algorithm>

namespace npupipe::actors {

void StackSteps::add(ModelKernels before, const Stack& stack, ModelKernels inside, bool loops) {
    note_endings(before);
    if (!is_open_ || starts_step(stack, loops)) {
        const std::size_t cut = cut_in(before, inside.empty() ? 0 : inside.front().stretch.idle_ns);
        if (latest_step_ == 0 && cut == 0) {
            for (const ModelKernel& kernel : before) opening_.push_back(kernel.name);
        }
        assign(before.first(cut));
        before = before.subspan(cut);
        ++latest_step_;
        is_open_ = true;
        stacks_.clear();
        has_backward_ = false;
    }
    assign(before);
    assign(inside);
    constexpr std::size_t most_stacks = 64;
    const auto is_alike = [&](const Stack& other) { return other.is_like(stack); };
    if (stacks_.size() < most_stacks && std::none_of(stacks_.begin(), stacks_.end(), is_alike))
        stacks_.push_back(stack);
    has_backward_ |= stack.is_backward;
    has_sampled_ = has_updated_ = false;
}

void StackSteps::add_rest(ModelKernels kernels, bool are_last) {
    note_endings(kernels);
    // The profile may end just after another step has begun.
    const auto next = std::find_if(kernels.begin(), kernels.end(), [](const ModelKernel& kernel) {
        return !kernel.known.is_backward && (kernel.role() == OpRole::attention || kernel.role() == OpRole::embedding);
    });
    const bool is_another = are_last && next != kernels.end();
    assign(is_another ? kernels.first(cut_in({kernels.begin(), next}, next->stretch.idle_ns)) : kernels);
}

void StackSteps::note_endings(ModelKernels kernels) {
    for (const ModelKernel& kernel : kernels) {
        has_sampled_ |= kernel.role() == OpRole::sampling;
        has_updated_ |= kernel.label.block == Block::optimizer;
    }
}

bool StackSteps::starts_step(const Stack& stack, bool loops) const {
    if (stack.is_backward || stack.is_draft) return false;
    // A step of training may have many micro-batches.
    if (has_backward_) return has_updated_ || !expects_optimizer_;
    if (has_sampled_ || (loops && !trains_)) return true;
    return !trains_ && std::any_of(stacks_.begin(), stacks_.end(), [&](const Stack& other) {
        return other.is_like(stack) || stack.is_start_of(other);
    });
}

/// Returns how many of the kernels belong to the step that ends. `next_pause_ns` is the idle time after them.
std::size_t StackSteps::cut_in(ModelKernels between, std::int64_t next_pause_ns) const {
    std::size_t least = 0;
    for (std::size_t i = 0; i < between.size(); ++i) {
        const ModelKernel& kernel = between[i];
        const Block block = kernel.label.block;
        const bool ends = block == Block::optimizer || block == Block::head || kernel.role() == OpRole::sampling ||
                          kernel.known.is_backward;
        // The profile may start in the middle of a step.
        const bool is_of_layer = !is_open_ && (block == Block::attention || block == Block::mlp || block == Block::moe);
        if (ends || is_of_layer || (block == Block::norm && i == least && (is_open_ || i > 0))) least = i + 1;
    }
    if (!is_open_ && least == 0) return 0;

    // The host pauses longest where it prepares the next step.
    const auto pause_at = [&](std::size_t i) {
        return i < between.size() ? between[i].stretch.idle_ns : next_pause_ns;
    };
    std::size_t cut = least;
    for (std::size_t i = least; i < between.size();) {
        if (between[i].label.block == Block::embedding || between[i].starts_replay) break;
        if (pause_at(++i) > pause_at(cut)) cut = i;
    }

    // Pauses vary, so it is better evidence that the kernels which opened the run come again. But a server opens each
    // step in its own way, and it has to wait for its tokens before it does.
    const auto has_name = [](core::Name name, const ModelKernel& kernel) { return kernel.name == name; };
    if (!is_open_ || opening_.empty() || opening_.size() > between.size()) return cut;
    const std::size_t opened = between.size() - opening_.size();
    if (!std::equal(opening_.begin(), opening_.end(), &between[opened], has_name)) return cut;
    return has_sampled_ && pause_at(cut) / 2 > pause_at(opened) ? cut : opened;
}

void StackSteps::assign(ModelKernels kernels) const {
    for (ModelKernel& kernel : kernels) kernel.step = is_open_ ? latest_step_ : no_step;
}

}  // namespace npupipe::actors
