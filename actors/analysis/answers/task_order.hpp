// What the analyses of a device's time keep of a task, and the queue that puts tasks in order of start for them.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "host/activity.hpp"
#include "support/fifo.hpp"

namespace npupipe::actors {

struct OperatorTotals;

enum class Role : std::uint8_t {
    computing,
    communicating,
    // The device counts as idle during the rest.
    communication_wait,
    event_wait,
    copy,
    graph_start,
    other,
};

struct TaskFacts {
    std::int64_t start_ns;
    std::int64_t end_ns;
    std::int64_t launch_ns;  ///< on the host's clock, or 0. For a graph's task, that of the replay
    std::int64_t offset_ns;
    core::Name name;
    OperatorTotals* totals;  ///< null without an operator
    std::uint32_t device;
    std::uint32_t stream;
    std::uint32_t thread;
    std::uint32_t step;  ///< the framework's, or NPUPIPE_NONE
    Role role;
    bool is_replayed;
    bool is_in_window;

    /// What the analyses call a kernel: an operator that computes, or a whole communication operator.
    bool is_kernel() const { return role <= Role::communicating; }
    std::int64_t duration_ns() const { return end_ns - start_ns; }
};

/// Holding tasks back also gives the host's spans around their launches time to arrive.
class TaskOrder {
public:
    static constexpr std::size_t max_held = 4096;

    explicit TaskOrder(core::Names& names) : activities_{names} {}

    /// Passes over an XPU's task, and a record that only repeats another's time.
    void add(const npupipe_task& task, core::Name name, OperatorTotals* totals);

    /// Removes the first task, if more than so many are held.
    std::optional<TaskFacts> take(std::size_t most_held);

private:
    Role role_of(const npupipe_task& task, Activity activity);

    Activities activities_;
    std::vector<std::optional<Role>> by_type_id_;
    Fifo<TaskFacts> held_;
    std::map<std::uint32_t, TaskFacts> graph_starts_;  ///< the latest of each device
};

}  // namespace npupipe::actors
