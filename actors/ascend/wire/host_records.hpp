// The records that the host libraries report. Times are host ticks; names are hashes into the dictionary.
#pragma once

#include <array>
#include <cstdint>

namespace npupipe::wire {

inline constexpr std::uint16_t host_magic = 0x5A5A;

namespace level {
inline constexpr std::uint16_t runtime = 5000;
inline constexpr std::uint16_t communication = 5500;
inline constexpr std::uint16_t node = 10000;
inline constexpr std::uint16_t model = 15000;
inline constexpr std::uint16_t acl = 20000;
inline constexpr std::uint16_t tx = 20500;
}  // namespace level

/// A span or, if `end` is `event_mark`, an event. Two events with the same identity make a span.
struct Api {
    static constexpr std::uint64_t event_mark = ~std::uint64_t{0};

    std::uint16_t magic;
    std::uint16_t level;
    std::uint32_t type;
    std::uint32_t thread;
    std::uint32_t request;  ///< of an event; garbage in a span
    std::uint64_t begin;    ///< 0 for a call that was under way when profiling started
    std::uint64_t end;
    std::uint64_t item;  ///< a name at node and communication level, the model id at model level
};
static_assert(sizeof(Api) == 40);

/// Opens every host record but Api.
struct Header {
    std::uint16_t magic;
    std::uint16_t level;
    std::uint32_t type;
    std::uint32_t thread;
    std::uint32_t payload_bytes;  ///< reliable only in a TaskTrack and in records of variable size
    std::uint64_t time;
};
static_assert(sizeof(Header) == 24);

/// In a device field: the kind of device is in bits 12..15, and its number below.
inline constexpr std::uint16_t device_number_mask = 0x0FFF;
inline constexpr std::uint16_t xpu_device = 0x1000;

/// The launch of a task. Fields past `payload_bytes` are absent.
struct TaskTrack {
    static constexpr std::uint32_t stream_destroyed = 0xFFFFFFFF;  ///< as the id of a FLIP_TASK
    static constexpr std::uint32_t payload_with_name = 24;
    static constexpr std::uint32_t payload_with_extension = 40;

    Header header;
    std::uint16_t device;
    std::uint16_t stream;
    std::uint32_t id;  ///< the task id below the flip number; all task id on 950 and on an XPU
    std::uint64_t task_type;
    std::uint64_t kernel_name;  ///< 0 for none
    /// Of an AI core kernel: blocks, argument bytes, then the mix ratio in bits 0..2.
    /// Of a model's execution: its id, low half first. Of a SIMT kernel: its grid.
    std::array<std::uint16_t, 8> extension;
};
static_assert(sizeof(TaskTrack) == 64);

struct NodeBasicInfo {
    Header header;
    std::uint64_t op_name;
    std::uint32_t core_type;  ///< the vendor's "operator task type"
    [[gnu::packed]] std::uint64_t op_type;
    std::uint16_t block_count;
    std::uint16_t mix_ratio;
    std::uint32_t flags;  ///< not 0: HF32
    std::array<std::uint8_t, 12> unused;
};
static_assert(sizeof(NodeBasicInfo) == 64);

/// An operator's attributes, as one text. It lies in the operator's node.
struct NodeAttributes {
    Header header;
    std::uint64_t op_name;
    std::uint32_t kind;
    [[gnu::packed]] std::uint64_t text;
    std::array<std::uint8_t, 20> unused;
};
static_assert(sizeof(NodeAttributes) == 64);

/// Describes a call that copies memory. It has the thread and the time of that call's launch records, if there are any.
struct CopyInfo {
    Header header;
    std::uint64_t bytes;
    std::uint64_t most_in_task;  ///< a longer copy takes several tasks
    std::uint16_t direction;
    std::array<std::uint8_t, 22> unused;
};
static_assert(sizeof(CopyInfo) == 64);

struct ExpandStreamSpec {
    Header header;
    std::uint8_t expanded;
    std::array<std::uint8_t, 39> unused;
};
static_assert(sizeof(ExpandStreamSpec) == 64);

/// Ties a hidden graph stream to its captured graph.
struct CaptureStreamInfo {
    Header header;
    std::uint16_t destroyed;  ///< if 1, both streams are 0xFFFF
    std::uint16_t graph_stream;
    std::uint16_t original_stream;
    std::uint16_t model;
    std::uint16_t device;
    std::array<std::uint8_t, 30> unused;
};
static_assert(sizeof(CaptureStreamInfo) == 64);

/// The run of an XPU task. It ended at the header's time.
struct XpuRun {
    Header header;
    std::uint16_t device;
    std::uint16_t stream;  ///< left 0
    std::uint32_t id;
    std::uint32_t task_type;
    std::uint32_t padding;
    std::uint64_t start;
    std::array<std::uint8_t, 16> unused;
};
static_assert(sizeof(XpuRun) == 64);

struct Tensor {
    std::uint32_t direction;  ///< 0 input, 1 output
    std::uint32_t format;
    std::uint32_t data_type;
    std::array<std::uint32_t, 8> shape;  ///< padded with 0
};
static_assert(sizeof(Tensor) == 44);

/// More tensors come in further records with the same thread, time and name.
struct TensorInfo {
    Header header;
    std::uint64_t op_name;
    std::uint32_t count;
    std::array<Tensor, 5> tensors;
};
static_assert(sizeof(TensorInfo) == 256);

/// The contexts of an operator's sub-tasks. At communication level the first two ids bound a range.
struct ContextIdInfo {
    Header header;
    std::uint64_t op_name;
    std::uint32_t count;
    std::array<std::uint32_t, 55> ids;
};
static_assert(sizeof(ContextIdInfo) == 256);

/// Describes a kernel of a captured graph. Its tensors follow: at most three in a record of 256 bytes, or any number
/// in a record of variable size.
struct CaptureOpInfo {
    Header header;
    std::uint32_t model;
    std::uint32_t device;
    std::uint32_t stream;
    std::uint32_t task_id;
    std::uint32_t core_type;
    std::uint16_t block_count;
    std::uint16_t mix_ratio;
    std::uint64_t op_name;
    std::uint64_t op_type;
    std::uint64_t attributes;
    std::uint64_t unused;
    std::uint32_t flags;
    std::uint32_t tensor_count;
};
static_assert(sizeof(CaptureOpInfo) == 88);

/// Describes a communication operator. It lies in the operator's node.
struct [[gnu::packed]] HcclOpInfo {
    Header header;
    std::uint8_t flags;
    std::uint8_t data_type;
    std::uint64_t algorithm;
    std::uint64_t count;
    std::uint64_t group;
    std::array<std::uint8_t, 14> unused;
};
static_assert(sizeof(HcclOpInfo) == 64);

/// Describes one task of such an operator, or one context of a task. It lies in a span of the communication level.
struct HcclInfo {
    static constexpr std::uint32_t no_context = 0xFFFFFFFF;

    Header header;
    std::uint64_t name;
    std::uint64_t tag;
    std::uint64_t group;
    std::uint32_t local_rank;
    std::uint32_t remote_rank;
    std::uint32_t rank_count;
    std::uint32_t workflow;
    std::uint32_t plane;
    std::uint32_t context;
    std::uint64_t notify;
    std::uint32_t stage;
    std::uint32_t role;
    double estimated_us;
    std::uint64_t source;
    std::uint64_t destination;
    std::uint64_t bytes;
    std::uint32_t reduction;
    std::uint32_t data_type;
    std::uint32_t link;
    std::uint32_t transport;
    std::uint32_t rdma_type;
    std::array<std::uint8_t, 116> unused;
};
static_assert(sizeof(HcclInfo) == 256);

}  // namespace npupipe::wire
