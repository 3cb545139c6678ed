// The records that pass from the sources to `correlate` and on to `clock`. Their times are still raw ticks.
#pragma once

#include <npupipe/plugin.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "capture/metadata.hpp"
#include "capture/ticks.hpp"
#include "record/profile.hpp"
#include "record/table_records.hpp"
#include "wire/task_key.hpp"

namespace npupipe::actors {

enum PrivateKind : core::Kind {
    launch_record_kind = core::first_private_kind,
    basic_detail_kind,
    tensor_detail_kind,
    context_detail_kind,
    collective_detail_kind,
    transfer_detail_kind,
    attribute_detail_kind,
    copy_detail_kind,
    graph_detail_kind,
    filled_streams_kind,
    ai_cpu_report_kind,
    xpu_run_kind,
    log_entry_kind,
    stream_end_kind,
    counters_kind,
    tick_span_kind,
    tick_task_kind,
};

/// What the join needs to know of a task's type.
enum class TaskClass : std::uint8_t {
    other,
    maintenance,  ///< has an id, but the vendor shows it under no name and the device need not log it
    flip,         ///< marks a wrap of the ids or a destroyed stream, and is treated in the same way
    // Kernels, from here on.
    ai_core,
    ai_vector,
    ai_cpu,
    mix_aic,
    mix_aiv,
    simt,
    ffts_plus,
    other_kernel,
};

constexpr bool is_kernel(TaskClass task_class) { return task_class >= TaskClass::ai_core; }

/// The host's record of a launch. The vendor calls it a task track.
struct LaunchRecord {
    static constexpr core::Kind kind = launch_record_kind;
    enum class What : std::uint8_t {
        launch,
        xpu_launch,
        stream_end,
        gap,  ///< an unknown number of launch records after this time are missing
    };

    Ticks time;
    Name kernel_name;
    Name type;
    std::uint32_t id;
    std::uint32_t thread;
    std::uint16_t device;
    std::uint16_t stream;
    std::uint16_t block_count;
    std::uint8_t mix_ratio;
    bool has_blocks;
    bool is_graph_task;  ///< a task of a graph, launched once and run with every replay
    TaskClass task_class;
    What what;
};

/// What an operator reports of itself, less its tensors.
struct OperatorInfo {
    Name name;
    Name type;
    Name core_type;
    std::uint16_t block_count;
    std::uint16_t mix_ratio;
    bool is_dynamic;
    bool allows_hf32;
    Name attributes;
};

/// A part of an operator's description. It belongs to the node span that holds its time, on its thread.
template <core::Kind Kind, class Content>
struct Detail {
    static constexpr core::Kind kind = Kind;

    Ticks time;
    std::uint32_t thread;
    Content content;
};
using BasicDetail = Detail<basic_detail_kind, OperatorInfo>;
using TensorDetail = Detail<tensor_detail_kind, Few<npupipe_tensor, 5>>;
using ContextDetail = Detail<context_detail_kind, Few<std::uint32_t, 55>>;

struct Attributes {
    Name text;
};
using AttributeDetail = Detail<attribute_detail_kind, Attributes>;

/// It belongs to the launches of copies that have its time, on its thread.
struct CopyCall {
    std::uint64_t bytes;
    std::uint64_t most_in_task;
    Name direction;
};
using CopyDetail = Detail<copy_detail_kind, CopyCall>;

/// What a communication operator, or one of its tasks, reports of itself.
struct CommunicationInfo {
    npupipe_communication facts{
        .local_rank = NPUPIPE_NONE, .remote_rank = NPUPIPE_NONE, .rank_count = NPUPIPE_NONE, .plane = NPUPIPE_NONE};
    std::uint64_t group_hash = 0;
};
using CollectiveDetail = Detail<collective_detail_kind, CommunicationInfo>;

/// It belongs to a span of the communication level. It describes one task or sub-task, or only lists sub-tasks.
struct Transfer {
    std::uint32_t context;
    std::uint32_t last_context;
    bool only_lists;
    CommunicationInfo info;
};
using TransferDetail = Detail<transfer_detail_kind, Transfer>;

/// The streams that the AI CPU fills with the tasks of a communication group. The host launches nothing on them.
struct FilledStreams {
    static constexpr core::Kind kind = filled_streams_kind;

    Ticks time;
    Name group;
    std::uint64_t group_hash;
    std::uint16_t kernel_stream;
    Few<std::uint16_t, 51> streams;
};

/// What an AI CPU kernel says while it fills those streams.
struct AiCpuReport {
    static constexpr core::Kind kind = ai_cpu_report_kind;
    enum class What : std::uint8_t { collective, first_task, last_task, transfer };

    Ticks time;
    What what;
    std::uint16_t device;
    wire::TaskKey kernel;  ///< unknown for a transfer
    wire::TaskKey task;    ///< none for a collective
    CommunicationInfo info;
};

/// Describes a captured graph's stream, or one of its kernels.
struct GraphDetail {
    static constexpr core::Kind kind = graph_detail_kind;
    enum class What : std::uint8_t { stream, kernel, more_tensors };

    Ticks time;
    std::uint32_t model;
    std::uint32_t id;
    std::uint16_t device;
    std::uint16_t stream;
    What what;
    OperatorInfo info;
    Few<npupipe_tensor, 3> tensors;
};

/// In host ticks.
struct XpuRun {
    static constexpr core::Kind kind = xpu_run_kind;

    Ticks start;
    Ticks end;
    std::uint32_t id;
    std::uint16_t device;
};

/// A task, or one of its sub-tasks.
struct RunKey {
    static constexpr std::uint16_t whole_task = 0xFFFF;

    std::uint32_t id;
    std::uint16_t stream;
    std::uint16_t context;

    bool is_subtask() const { return context != whole_task; }
    std::uint32_t public_context() const { return is_subtask() ? context : NPUPIPE_NONE; }
};

/// The vendor's type for a copy that is only in the scheduler's track.
inline constexpr std::string_view tracked_copy_type = "other";

/// The begin or the end of a task on a device.
struct LogEntry {
    static constexpr core::Kind kind = log_entry_kind;
    /// How far `position` jumps where the number of missing entries is unknown.
    static constexpr std::uint32_t unknown_gap = 1 << 20;

    Ticks time;
    Name type;
    RunKey key;
    std::uint32_t position;  ///< counts the device's entries from 1, the missing ones too
    std::uint16_t device;
    bool is_end;
};

/// The device's report that a stream was destroyed.
struct StreamEnd {
    static constexpr core::Kind kind = stream_end_kind;

    Ticks time;
    std::uint16_t device;
    std::uint16_t stream;
};

/// The PMU counters of a task's main cores, or of the cores that help a mixed kernel.
struct Counters {
    static constexpr core::Kind kind = counters_kind;

    Ticks start;
    Ticks end;
    RunKey key;
    std::uint64_t cycles;
    std::array<std::uint64_t, NPUPIPE_MAX_COUNTERS> values;
    std::uint32_t frequency_mhz;
    std::uint16_t device;
    bool is_vector;
    bool is_main;
    bool overflowed;
    bool is_block;   ///< of one core, not of the task
    bool is_summed;  ///< it counts towards the task's counters
};

/// A span whose time fields hold host ticks, so that `clock` can convert it in place. Before `correlate` it may be an
/// event instead: a moment that makes a span together with the next event of the same identity.
struct TickSpan {
    static constexpr core::Kind kind = tick_span_kind;

    npupipe_span span;

    Ticks start() const { return static_cast<Ticks>(span.start_ns); }
    Ticks end() const { return static_cast<Ticks>(span.end_ns); }
    void set_times(Ticks start, Ticks end) {
        span.start_ns = static_cast<std::int64_t>(start);
        span.end_ns = static_cast<std::int64_t>(end);
    }

    /// An event has no end, so that field holds its request id, complemented.
    bool is_event() const { return span.end_ns < 0; }
    void set_event(Ticks time, std::uint32_t request) { set_times(time, static_cast<Ticks>(~std::uint64_t{request})); }
};

/// A task whose time fields hold ticks. Its launch is in the host's ticks. Its start and end are in its device's ticks
/// or, for an XPU task, in the host's.
struct TickTask {
    static constexpr core::Kind kind = tick_task_kind;

    npupipe_task task;

    Ticks start() const { return static_cast<Ticks>(task.start_ns); }
    Ticks end() const { return static_cast<Ticks>(task.end_ns); }
    Ticks launch() const { return static_cast<Ticks>(task.launch_ns); }
    void set_times(Ticks start, Ticks end, Ticks launch) {
        task.start_ns = static_cast<std::int64_t>(start);
        task.end_ns = static_cast<std::int64_t>(end);
        task.launch_ns = static_cast<std::int64_t>(launch);
    }
};

}  // namespace npupipe::actors
