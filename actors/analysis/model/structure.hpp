// Gives each kernel of one device its step, layer, block and pattern. It looks at a window of kernels at a time.
#pragma once

#include <functional>

#include "marks/marked_steps.hpp"
#include "model/repeated_steps.hpp"
#include "model/stack_steps.hpp"

namespace npupipe::actors {

enum class StepSource : std::uint8_t {
    torch,
    marks,
    layers,      ///< inferred from stacks of layers
    repetition,  ///< inferred from replays or repeats alone, so a step may really be a layer
};

class Structure {
public:
    /// The window starts at the first size, and grows until it holds a whole stack, or for a search for repeats.
    static constexpr std::size_t usual_window = 1 << 14;
    static constexpr std::size_t repetition_window = 1 << 15;
    static constexpr std::size_t max_window = 1 << 18;
    /// More layers in a row are no model, but a loop.
    static constexpr std::size_t max_layers = 512;

    /// It gets every kernel once, in order.
    using Consumer = std::function<void(ModelKernels kernels, StepSource source)>;

    Structure(bool has_framework_steps, Consumer consumer);
    Structure(const Structure&) = delete;
    Structure& operator=(const Structure&) = delete;
    ~Structure() = default;

    void add(const DeviceMark& mark) {
        if (source_ != StepSource::torch) marks_.add(mark);
    }
    /// Takes all of the device's tasks, in order of start.
    void add(const OrderedTask& task);
    /// Passes on the kernels that are settled, without waiting for the window to fill.
    void hurry() { settle(Urge::early); }
    void finish() { settle(Urge::last); }

private:
    enum class Urge : std::uint8_t { full, early, last };

    /// The layers of the step under way that have a number.
    struct Numbered {
        Stack stack;
        std::size_t first_layer;
    };

    bool is_marked() const { return source_ <= StepSource::marks; }
    void settle(Urge urge);
    void pass_on(const std::vector<Stack>& stacks, std::size_t end);
    bool shows_steps(const std::vector<Stack>& stacks) const;
    std::size_t settled_part(const std::vector<Stack>& stacks, Urge urge) const;
    void label_all_blocks(const std::vector<Stack>& stacks, std::size_t end);
    void infer_steps(const std::vector<Stack>& stacks, std::size_t end, bool is_last);
    void number_layers(const Stack& stack);

    Consumer consumer_;
    StepSource source_;
    MarkedSteps marks_;
    std::vector<ModelKernel> window_;
    std::size_t room_ = usual_window;
    bool is_first_window_ = true;

    bool has_graph_starts_ = false;
    bool replay_is_due_ = false;
    std::uint32_t replay_id_ = 0;

    std::vector<Landmark> outline_;
    StackFinder finder_;
    bool follows_forward_stack_ = false;  ///< the window's first kernel does
    std::uint64_t latest_step_ = 0;
    StackSteps stack_steps_{latest_step_};
    RepeatedSteps repeated_steps_{latest_step_};

    std::uint64_t numbered_step_ = no_step;
    std::vector<Numbered> numbered_;
};

}  // namespace npupipe::actors
