// The call that puts a task on a stream: its nested spans, its launch record, a full queue, a failure.
#pragma once

#include <optional>
#include <vector>

#include "sim/host_thread.hpp"

namespace npupipe::sim {

/// A `Call`.
class Launch {
public:
    /// `stream` is looked at when the call is made. `task.call`, if set, gets the fate of the call's records.
    Launch(HostThread& thread, Stream* const& stream, Task task);

    /// A graph's execution, which is two tasks. `step` is not 0 if the graph engine reports it as that step.
    Launch(HostThread& thread, Stream* const& stream, Task execute, Task wait, std::uint32_t step);

    Progress operator()();

private:
    enum class Phase : std::uint8_t { enter, describe, submit, leave };

    bool is_torch_operator() const;
    Progress enter();
    Progress describe();
    Progress submit();
    Progress leave();
    bool try_submit(Task& task, bool fails);
    void report(const Task& task);
    void plan_repeat();
    Progress go_on(Phase phase, Time pause);

    HostThread& thread_;
    Stream* const& stream_;
    Task task_;
    std::optional<Task> wait_;
    std::uint32_t step_ = 0;

    Phase phase_ = Phase::enter;
    Time entered_{};
    Time described_{};
    unsigned launched_ = 0;   ///< of `task_` and `wait_`
    std::vector<Task> held_;  ///< launch records that wait for the runtime's span
    bool may_abort_ = true;
    bool failed_ = false;
    bool aborted_ = false;
};

}  // namespace npupipe::sim
