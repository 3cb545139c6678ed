// Infers steps for a filter, in the same way as the analysis `steps` does, so that both give them the same numbers.
#pragma once

#include <functional>

#include "model/structure.hpp"

namespace npupipe::actors {

class InferredSteps {
public:
    /// It is told, once or more for each step, from when until when the step has run on its device.
    using Listener =
        std::function<void(std::uint32_t device, std::uint64_t step, std::int64_t start_ns, std::int64_t end_ns)>;

    explicit InferredSteps(Listener listener) : listener_{std::move(listener)} {}

    void add(std::span<const npupipe_task> tasks);
    /// The steps are known up to this moment, on every device that has had a task.
    std::int64_t known_until_ns() const;
    /// Decides on the steps up to that moment with the tasks so far.
    void settle(std::int64_t until_ns);

private:
    struct Device {
        Device(std::uint32_t id, InferredSteps& owner);

        Structure structure;
        std::int64_t known_until_ns = INT64_MIN;
        std::int64_t busy_until_ns = INT64_MIN;
        std::uint64_t step = no_step;  ///< of the latest kernel
        std::int64_t step_start_ns = 0;
    };

    void take(TaskOrder::Due due);
    void note(std::uint32_t id, Device& device, ModelKernels kernels);

    Listener listener_;
    core::Account unreported_;
    TaskOrder order_{unreported_};
    core::Arena arena_;  ///< for what `order_` returns
    std::map<std::uint32_t, Device> devices_;
    std::int64_t settled_until_ns_ = INT64_MIN;
};

}  // namespace npupipe::actors
