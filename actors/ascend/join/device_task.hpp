// One run of a task or sub-task, while the join puts it together.
#pragma once

#include <cstdint>

#include "decode/records.hpp"
#include "join/launch.hpp"
#include "join/pool.hpp"

namespace npupipe::actors {

struct TaskPmu : Pooled<TaskPmu> {
    npupipe_pmu pmu{};

    /// From the first start to the last end of the cube's cores, and of the vector's.
    struct Extent {
        Ticks start{UINT64_MAX};
        Ticks end{0};
    };
    Extent cube;
    Extent vector;

    void clear() {
        pmu = {};
        cube = vector = {};
    }
};

struct DrivenOperator;

/// What is known of a task that the AI CPU launched.
struct DrivenTask : Pooled<DrivenTask> {
    CommunicationInfo info;
    std::shared_ptr<DrivenOperator> owner;
    bool is_first = false;  ///< of its collective
    // Set when it is about to be emitted, if it is part of an operator.
    bool is_described = false;
    Collective* collective = nullptr;  ///< `owner` keeps it alive

    void clear() {
        info = {};
        owner.reset();
        is_first = is_described = false;
        collective = nullptr;
    }
};

struct DeviceTaskFacts {
    RunKey key{};
    Name type = nullptr;
    Ticks start{};  ///< without a begin record, its end
    Ticks end{};
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    /// How many entries the device's log had lost at its begin, and at its end.
    std::uint32_t missing_at_begin = 0;
    std::uint32_t missing_at_end = 0;
    boost::intrusive_ptr<TaskPmu> counters;

    LaunchRef launch;
    boost::intrusive_ptr<DrivenTask> driven;
    std::uint32_t replay = 0;
    std::uint32_t graph_size = 0;

    bool has_begin = false;
    bool has_end = false;
    bool is_open = false;               ///< its end may still come
    bool has_primary_subtask = false;   ///< a sub-task with context 0
    bool is_deferred = false;           ///< it is emitted when it ends, and not in order of start
    bool drives_communication = false;  ///< an AI CPU kernel on a stream that a group has for those
    bool is_identified = false;
    bool was_emitted = false;
};

struct DeviceTask : DeviceTaskFacts, Pooled<DeviceTask> {
    void clear() { static_cast<DeviceTaskFacts&>(*this) = {}; }
};
using DeviceTaskRef = boost::intrusive_ptr<DeviceTask>;

}  // namespace npupipe::actors
