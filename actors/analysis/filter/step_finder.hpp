// Tells which step a task or a moment is in: by the framework's steps, else by the devices' marks, else by inference.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "filter/inferred_steps.hpp"
#include "marks/marked_steps.hpp"

namespace npupipe::actors {

class StepFinder {
public:
    using Step = std::optional<std::uint64_t>;

    /// Of the host, and of each device. Past it, the oldest are forgotten.
    static constexpr std::size_t max_steps = 1 << 17;

    /// `flags` are those of the capture.
    explicit StepFinder(std::uint32_t flags = NPUPIPE_CAPTURE_NO_TASKS);

    void learn(std::span<const npupipe_task> tasks);
    void learn(const DeviceMark& mark);

    /// The framework's steps are known only from their tasks. So a later moment may be in a step that is yet to come.
    std::int64_t known_until_ns() const;
    /// Whether a task's own step is known only later.
    bool infers() const { return inference_ != nullptr; }
    /// The steps up to that moment are needed now.
    void settle(std::int64_t until_ns);

    Step of(const npupipe_task& task) const;
    Step of(const DeviceMark& mark) const;
    /// Of a moment on the host. `device` is the one that the record is about, or NPUPIPE_NONE.
    Step at(std::int64_t time_ns, std::uint32_t device) const;

private:
    struct Extent {
        std::uint64_t step;
        std::int64_t end_ns;
    };
    using Extents = std::map<std::int64_t, Extent>;  ///< by start

    struct Device {
        MarkedSteps marks;
        Extents extents;                               ///< from each step's first task to its last
        std::map<std::uint32_t, std::int64_t> starts;  ///< of those, by step
    };

    struct Inference {
        std::map<std::uint32_t, Extents> extents;  ///< by device
        InferredSteps steps{
            [this](std::uint32_t device, std::uint64_t step, std::int64_t start_ns, std::int64_t end_ns) {
                Extents& own = extents[device];
                own.insert_or_assign(start_ns, Extent{step, end_ns});
                if (own.size() > max_steps) own.erase(own.begin());
            }};
    };

    void learn(const npupipe_task& task);
    static Step find(const Extents& extents, std::int64_t time_ns);

    bool has_framework_steps_;
    std::int64_t known_until_ns_ = INT64_MIN;
    Extents on_host_;
    std::map<std::uint32_t, Device> devices_;
    std::unique_ptr<Inference> inference_;  ///< null once a step is known to be marked
};

}  // namespace npupipe::actors
