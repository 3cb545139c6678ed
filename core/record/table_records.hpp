// The records that need no join. They pass from the sources straight on to `summarize`, which makes tables of them.
#pragma once

#include <array>
#include <cstdint>

#include "record/batch.hpp"
#include "record/names.hpp"

namespace npupipe::actors {

using core::Name;

/// A short list that lives inside its record.
template <class Item, std::size_t Capacity>
struct Few {
    std::uint32_t count;
    std::array<Item, Capacity> items;

    const Item* begin() const { return items.data(); }
    const Item* end() const { return items.data() + count; }
};

/// The batch's records if they are of this type, and else none.
template <class Record>
std::span<const Record> records_of(core::Batch& batch) {
    return batch.holds<Record>() ? batch.records<Record>() : std::span<Record>{};
}

enum TableRecordKind : core::Kind {
    first_table_record_kind = 64,
    device_mark_kind = first_table_record_kind,
    tx_message_kind,
    fusion_kind,
    model_name_kind,
    allocation_kind,
    module_memory_kind,
    device_memory_kind,
    ai_cpu_run_kind,
    mc2_phase_kind,
    l2_counters_kind,
    clock_offset_kind,
    step_totals_kind,
    listed_run_kind,
    memory_use_kind,
    operator_memory_kind,
    torch_memory_use_kind,
    torch_allocation_kind,
    torch_user_range_kind,
    sample_kind,
};

constexpr bool is_table_record(core::Kind kind) {
    return kind >= first_table_record_kind && kind < core::first_control_kind;
}

/// The first member of each of these records.
struct Stamp {
    std::int64_t time_ns;
    std::uint32_t device = NPUPIPE_NONE;
    bool is_hidden = false;   ///< by a filter. It makes no row, but other rows may need it
    bool is_outside = false;  ///< it is hidden for its step, time or device, and not only for its name
};

/// What a DeviceMark says. The marks of an iteration are in the order in which they happen.
enum class Mark : std::uint8_t {
    model_start,
    model_end,
    forward_start,
    backward_end,
    iteration_end,
    reduce_start,
    reduce_end,
    step_start,
    step_end,
    message,  ///< the stream has reached a TxMessage, or the start or end of its range
    other,
};

/// A point in a step, an iteration or a range that a stream has reached.
struct DeviceMark {
    static constexpr core::Kind kind = device_mark_kind;

    Stamp at;
    std::uint64_t index;  ///< of its step, or the id of its message
    std::uint64_t model;
    std::uint16_t stream;
    Mark what;
    std::uint32_t task_id = NPUPIPE_NONE;
};

/// A mark or a range of the application, or a further piece of its text.
struct TxMessage {
    static constexpr core::Kind kind = tx_message_kind;

    Stamp at;
    std::int64_t end_ns;
    std::uint64_t mark;
    std::uint64_t payload;
    Name domain;  ///< null for the old interface, which has a category, a payload and a type of message instead
    std::uint32_t process;
    std::uint32_t thread;
    std::uint32_t category;
    std::uint32_t event_type;
    std::int32_t payload_type;
    std::int32_t message_type;
    std::uint16_t segment;
    std::array<char, 156> text;
};

/// A range that a PyTorch program made with record_function.
struct TorchUserRange {
    static constexpr core::Kind kind = torch_user_range_kind;
    static constexpr std::size_t max_helpers = 16;

    Stamp at;
    std::int64_t end_ns;
    Name name;
    std::uint32_t thread;
    Few<std::uint32_t, max_helpers> helpers;  ///< the threads that ran a backward pass for which it waited
};

struct Fusion {
    static constexpr core::Kind kind = fusion_kind;

    Stamp at;
    std::uint32_t thread;
    Name name;
    Few<Name, 8> originals;
    std::array<std::uint64_t, 5> bytes;
};

struct ModelName {
    static constexpr core::Kind kind = model_name_kind;

    Stamp at;
    std::uint32_t model;
    Name name;
};

/// An operator takes memory, or gives it back.
struct Allocation {
    static constexpr core::Kind kind = allocation_kind;

    Stamp at;
    Name op_name;
    std::uint64_t address;
    std::int64_t bytes;
    std::uint64_t total_allocated;
    std::uint64_t total_reserved;
    std::uint32_t thread = NPUPIPE_NONE;
};

/// The totals of one component's allocator, from a profile that lists them. A count of -1 is unknown.
struct MemoryUse {
    static constexpr core::Kind kind = memory_use_kind;

    Stamp at;
    Name component;
    std::int64_t allocated_bytes;
    std::int64_t reserved_bytes;
};

/// The whole life of an allocation, from a profile that lists it. A count of bytes or a duration of -1 is unknown.
struct OperatorMemory {
    static constexpr core::Kind kind = operator_memory_kind;

    Stamp at;  ///< the release, or else the allocation
    Name op_name;
    std::int64_t bytes;
    std::int64_t allocated_ns;  ///< 0 if unknown
    std::int64_t released_ns;   ///< 0 if it was never released, or that is unknown
    std::int64_t duration_ns;
    // The allocator's totals, in bytes.
    std::int64_t allocated_then;
    std::int64_t reserved_then;
    std::int64_t allocated_at_release;
    std::int64_t reserved_at_release;
};

/// The totals of an allocator of torch_npu's, in bytes. Older releases do not record the active ones, which are then
/// -1.
struct AllocatorTotals {
    std::int64_t allocated;
    std::int64_t reserved;
    std::int64_t active;
};

/// torch_npu takes memory, or gives it back. These come in order of time.
struct TorchMemoryUse {
    static constexpr core::Kind kind = torch_memory_use_kind;

    Stamp at;
    AllocatorTotals totals;
    std::int64_t stream;  ///< its address, or -1 if unknown
    bool is_workspace;
};

/// The whole life of an allocation of torch_npu's. These come in order of allocation.
struct TorchAllocation {
    static constexpr core::Kind kind = torch_allocation_kind;

    Stamp at;      ///< the allocation
    Name op_name;  ///< null if unknown
    std::int64_t bytes;
    std::int64_t released_ns;  ///< when its tensor gave it back, or 0
    std::int64_t reusable_ns;  ///< when no stream used it any more, or 0
    AllocatorTotals at_allocation;
    AllocatorTotals at_release;  ///< or, without a release, when it became reusable
    std::int64_t stream;         ///< as in a TorchMemoryUse
};

struct ModuleMemory {
    static constexpr core::Kind kind = module_memory_kind;

    Stamp at;
    std::uint32_t module;  ///< rows are in this order
    Name name;
    std::uint64_t bytes;
};

struct DeviceMemory {
    static constexpr core::Kind kind = device_memory_kind;

    Stamp at;
    bool is_whole_device;
    std::uint64_t ddr_bytes;
    std::uint64_t hbm_bytes;
};

/// Which task a record is about. It comes before that task does.
struct TaskTag {
    std::uint32_t id;
    std::uint16_t stream;
    bool is_timed = true;  ///< its stamp lies within the task. If not, it lies somewhere before
};

/// A phase of one turn of an MC2 operator, which computes and communicates in turns.
struct Mc2Phase {
    static constexpr core::Kind kind = mc2_phase_kind;

    Stamp at;
    TaskTag task;
    Name name;
    std::uint32_t turn;
    std::int64_t ns;
};

struct AiCpuRun {
    static constexpr core::Kind kind = ai_cpu_run_kind;

    Stamp at;
    TaskTag task;
    std::int64_t compute_ns;
    std::int64_t copy_ns;
    std::int64_t task_ns;
    std::int64_t dispatch_ns;
    std::int64_t total_ns;
};

struct L2Counters {
    static constexpr core::Kind kind = l2_counters_kind;

    Stamp at;
    TaskTag task;
    std::array<std::uint64_t, 8> values;
};

/// How far a device's clock was ahead of the host's, at the moment when that was known best. `clock` makes these.
struct ClockOffset {
    static constexpr core::Kind kind = clock_offset_kind;

    Stamp at;
    std::int64_t offset_ns = 0;
    std::int64_t least_ns = 0;
    std::int64_t most_ns = 0;
    bool has_least = false;
    /// The tasks that start before their launch by the vendor's clocks, and by how much at most.
    std::int64_t early_tasks = 0;
    std::int64_t earliest_ns = 0;
};

/// The vendor's own split of a step's time, from a profile that lists it. These come before any task.
struct StepTotals {
    static constexpr core::Kind kind = step_totals_kind;

    Stamp at;            ///< its time is 0
    std::uint32_t step;  ///< or NPUPIPE_NONE
    std::int64_t computing_ns;
    std::int64_t exposed_ns;  ///< communication that no computing overlaps
    std::int64_t communication_ns;
    std::int64_t free_ns;
    std::int64_t stage_ns;
    std::int64_t bubble_ns;
    std::int64_t preparing_ns;
};

}  // namespace npupipe::actors
