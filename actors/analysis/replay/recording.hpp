// What a replay starts from: the tasks of one step on one device, those that led up to it, and the host's waits.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <vector>

#include "model/labels.hpp"
#include "record/names.hpp"

namespace npupipe::actors::replay {

enum class Work : std::uint8_t {
    computing,
    collective,
    point_to_point,  ///< a send or a receive
    transfer,        ///< one of the tasks that carry out a communication operator
    copy,
    record,  ///< of an event or a notify
    wait,    ///< for an event, a notify or the end of a graph
    graph_start,
    other,
};

/// All times are on the host's clock.
struct Task {
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    std::int64_t launch_ns = 0;  ///< 0 if unknown
    std::int64_t call_ns = 0;    ///< when the program put it into the task queue; 0 without one
    core::Name name = nullptr;
    core::Name type = nullptr;  ///< of a computing kernel. A communication operator has its group here
    std::uint32_t stream = 0;
    std::uint32_t thread = 0;
    std::uint32_t call_thread = 0;
    std::uint16_t speedups = 0;  ///< a bit for each pattern of the speedups that it matches
    Work work = Work::computing;
    bool is_in_graph : 1 = false;
    bool is_product : 1 = false;  ///< of matrices
    bool is_kept : 1 = true;      ///< by a filter

    bool is_kernel() const { return work <= Work::point_to_point; }
    bool communicates() const { return work == Work::collective || work == Work::point_to_point; }
    std::int64_t ns() const { return end_ns - start_ns; }
};

struct LabelledTask : Task {
    Label label;
    bool is_in_step = false;  ///< if not, it leads up to the step
};

/// A call that returns only when the device has done some work.
struct BlockingCall {
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    std::uint32_t thread = 0;
    bool launches = false;    ///< it is a copy, which waits for a task that it launches itself
    bool is_guessed = false;  ///< the profile does not list it, but the host went on just when the device was done
};

struct Recording {
    std::vector<LabelledTask> tasks;  ///< in order of start. The step has a kernel
    std::vector<BlockingCall> calls;
    bool lists_calls = true;  ///< the profile has the host's API calls
    bool lists_waits = true;  ///< it has the waits between streams, which a GPU's trace does not
};

/// From the end of the last kernel before the step to the end of the step's last kernel, as in the table `steps`.
std::int64_t measured_ns(const Recording& recording);

/// Gives each communication operator a stream, and removes the tasks that carry it out. If the host was still launching
/// those while it ran, the operator becomes two tasks, and the second has the last late launch.
void fold_transfers(std::vector<LabelledTask>& tasks);

}  // namespace npupipe::actors::replay
