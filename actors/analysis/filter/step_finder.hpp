// Tells which step a task or a moment is in: by the framework's steps or, without those, by the devices' marks.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <map>
#include <optional>

#include "marks/marked_steps.hpp"

namespace npupipe::actors {

class StepFinder {
public:
    using Step = std::optional<std::uint64_t>;

    /// Of the host, and of each device. Past it, the oldest are forgotten.
    static constexpr std::size_t max_steps = 1 << 17;

    explicit StepFinder(bool has_framework_steps = false) : has_framework_steps_{has_framework_steps} {}

    void learn(const npupipe_task& task);
    void learn(const DeviceMark& mark);

    /// The framework's steps are known only from their tasks. So a later moment may be in a step that is yet to come.
    std::int64_t known_until_ns() const { return has_framework_steps_ ? known_until_ns_ : INT64_MAX; }

    Step of(const npupipe_task& task) const;
    Step of(const DeviceMark& mark) const;
    /// Of a moment on the host. `device` is the one that the record is about, or NPUPIPE_NONE.
    Step at(std::int64_t time_ns, std::uint32_t device) const;

private:
    struct Extent {
        std::uint32_t step;
        std::int64_t end_ns;
    };
    using Extents = std::map<std::int64_t, Extent>;  ///< by start

    struct Device {
        MarkedSteps marks;
        Extents extents;                               ///< from each step's first task to its last
        std::map<std::uint32_t, std::int64_t> starts;  ///< of those, by step
    };

    static Step find(const Extents& extents, std::int64_t time_ns);

    bool has_framework_steps_;
    std::int64_t known_until_ns_ = INT64_MIN;
    Extents on_host_;
    std::map<std::uint32_t, Device> devices_;
};

}  // namespace npupipe::actors
