// The records that wait on disk, between the reading of a profile and its sending. Each is kept in some order.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>

#include "record/table_records.hpp"
#include "spill/blob_store.hpp"
#include "support/sorter.hpp"

namespace npupipe::imports {

using core::Name;

/// Times are below this, so that the sum of a time, a base and a duration fits in 64 bits.
inline constexpr std::int64_t max_time_ns = 4'000'000'000'000'000'000;
inline constexpr std::int64_t max_duration_ns = 1'000'000'000'000'000;

constexpr bool is_plausible(std::int64_t start_ns, std::int64_t duration_ns) {
    return start_ns >= 0 && start_ns < max_time_ns && duration_ns >= 0 && duration_ns < max_duration_ns;
}

/// The parts of an npupipe_task that a profile gives directly.
struct StagedTask {
    std::int64_t start_ns;
    std::int64_t end_ns;
    std::int64_t serial;  ///< tells tasks of equal start apart
    std::uint64_t correlation_id;
    Name op_name;
    Name op_type;
    Name core_type;
    Name host_type;
    Name device_type;
    Blob details;  ///< block counts, tensors, metrics and communication
    std::uint32_t flags;
    std::uint32_t owner;  ///< see Facts::device_of_process
    std::uint32_t stream;
    std::uint32_t task_id;
    std::uint32_t context;
    std::uint32_t model;
    std::uint32_t step;
};

/// As much of a task as is needed to link it with the host.
struct TaskRef {
    std::int64_t start_ns;
    std::int64_t serial;
    std::int64_t duration_ns;
    bool is_device_time;  ///< whether it counts for its PyTorch operator
    bool is_on_ai_core;
    bool is_in_model;
    bool communicates;
    std::uint32_t owner;
};

/// A moment on a host thread.
struct Moment {
    std::int64_t time_ns;
    std::uint32_t thread;
};

/// A launch has the id of a flow, which can take 128 bits, or else that of an API call.
using LaunchId = SortKey;
constexpr LaunchId id_of_call(std::uint64_t correlation_id) { return {-1, static_cast<std::int64_t>(correlation_id)}; }

/// The id of a call that can launch a kernel. It is that of the flow which newer releases begin at such a call.
constexpr LaunchId id_of_kernel_launch(std::uint64_t correlation_id) {
    return {0, static_cast<std::int64_t>((correlation_id - 1) << 32U)};
}

struct Launch {
    LaunchId id;
    Moment at;
    std::int64_t call_ns = 0;  ///< if the moment is only the start of the runtime's call "launch": how long that took
};

/// A task that names its launch.
struct LaunchRequest {
    LaunchId id;
    TaskRef task;
};

/// The end of a flow, at the start of some task.
struct FlowEnd {
    LaunchId id;
    std::int64_t time_ns;
    std::uint32_t owner;
    std::uint32_t stream;
};

/// PyTorch puts a launch into its task queue, or takes it out on another thread.
struct QueueEvent {
    std::int64_t id;
    std::int64_t start_ns;
    std::int64_t end_ns;
    std::uint32_t thread;
    bool is_dequeue;
};

struct TorchOperator {
    std::int64_t start_ns;
    std::int64_t end_ns;
    Name name;
    Blob input_shapes;
    Blob call_stack;
    std::uint32_t thread;
    std::uint64_t span_id;
};

/// What the host did for a task.
struct Link {
    TaskRef task;
    Moment launch;
    Moment origin;  ///< when the framework asked for the launch
    Name op_name;
    Blob input_shapes;
    Blob call_stack;
    std::uint64_t op_id;
    std::int64_t op_start_ns;
};

struct OperatorTimes {
    std::int64_t host_ns;
    std::int64_t device_ns;
    std::int64_t ai_core_ns;
};

/// A row of operator_details.
struct OperatorRow {
    TorchOperator op;
    OperatorTimes own;
    OperatorTimes total;
    std::uint64_t devices;  ///< as in RowSubject
};

struct CounterSample {
    actors::Stamp at;  ///< its device is an owner
    Name group;        ///< null in a trace, where the owner's name is the group
    Name name;
    Name unit;
    double value;
};

inline SortKey task_order(const StagedTask& task) { return {task.start_ns, task.serial}; }
inline SortKey link_order(const Link& link) { return {link.task.start_ns, link.task.serial}; }
/// Of two spans with one end, the inner one comes first.
inline SortKey span_order(const npupipe_span& span) { return {span.end_ns, -span.start_ns}; }
/// Of two operators with one start, the outer one comes first.
inline SortKey operator_order(const TorchOperator& op) { return {op.start_ns, -op.end_ns}; }
inline SortKey row_order(const OperatorRow& row) { return operator_order(row.op); }
inline SortKey queue_order(const QueueEvent& event) { return {event.id, event.start_ns}; }
inline SortKey flow_end_order(const FlowEnd& end) { return {end.time_ns}; }
inline SortKey message_order(const actors::TxMessage& message) { return {message.end_ns}; }
/// One iteration may end at the moment at which the next starts.
inline SortKey mark_order(const actors::DeviceMark& mark) {
    return {mark.at.time_ns, mark.what == actors::Mark::model_start ? 1 : 0};
}
template <class Record>
SortKey by_id(const Record& record) {
    return record.id;
}
template <class Record>
SortKey by_stamp(const Record& record) {
    return {record.at.time_ns};
}

using TaskSorter = Sorter<StagedTask, task_order>;
using LinkSorter = Sorter<Link, link_order>;
template <class Record>
using StampSorter = Sorter<Record, by_stamp<Record>>;

}  // namespace npupipe::imports
