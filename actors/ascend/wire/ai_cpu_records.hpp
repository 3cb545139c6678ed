// The records of communication that the AI CPU drives. All but GroupStreams are in a device's aicpu.data, and have
// device ticks. Their stream and task words are decoded as in task_key.hpp.
#pragma once

#include <array>
#include <cstdint>

#include "wire/host_records.hpp"

namespace npupipe::wire {

inline constexpr std::uint16_t ai_cpu_level = 6000;

/// The type in the header of a record of aicpu.data.
namespace ai_cpu_type {
inline constexpr std::uint32_t kernel_run = 0;
inline constexpr std::uint32_t communication_turn = 4;
inline constexpr std::uint32_t compute_turn = 5;
inline constexpr std::uint32_t collective = 10;
inline constexpr std::uint32_t flip = 11;
inline constexpr std::uint32_t bound = 12;
inline constexpr std::uint32_t transfers = 13;
}  // namespace ai_cpu_type

/// The host's record of the streams that the AI CPU fills for a group. It does not say on which device they are. A
/// group with more than eight streams has several records.
struct GroupStreams {
    Header header;
    std::uint64_t group;
    std::uint32_t rank_count;
    std::uint32_t rank;
    std::uint32_t user_rank;
    std::uint32_t kernel_stream;  ///< runs the AI CPU kernels of MC2 operators, or the one that sets the group up
    std::uint32_t count;
    std::array<std::uint32_t, 51> streams;
};
static_assert(sizeof(GroupStreams) == 256);

/// Describes the collective that an AI CPU kernel carries out. It is written while that kernel runs.
struct [[gnu::packed]] AiCpuCollective {
    Header header;
    std::uint8_t flags;  ///< as in HcclOpInfo
    std::uint8_t data_type;
    std::uint64_t algorithm;
    std::uint64_t count;
    std::uint64_t group;
    std::uint32_t rank_count;
    std::uint16_t kernel_stream;
    std::uint32_t kernel_task;
    std::array<std::uint8_t, 196> unused;
};
static_assert(sizeof(AiCpuCollective) == 256);

/// The ids of a filled stream have wrapped.
struct AiCpuFlip {
    Header header;
    std::uint16_t stream;
    std::uint16_t task;
    std::uint32_t flip_number;
    std::array<std::uint8_t, 224> unused;
};
static_assert(sizeof(AiCpuFlip) == 256);

/// Names the first or the last task that a kernel puts on its group's main stream.
struct AiCpuBound {
    static constexpr std::uint16_t first = 0;
    static constexpr std::uint16_t last = 1;

    Header header;
    std::uint16_t kernel_stream;
    std::uint16_t kernel_task;
    std::uint16_t stream;
    std::uint16_t task;
    std::uint16_t which;
    std::array<std::uint8_t, 222> unused;
};
static_assert(sizeof(AiCpuBound) == 256);

/// Describes one task of a filled stream.
struct [[gnu::packed]] AiCpuTransfer {
    std::uint64_t name;
    std::uint64_t tag;
    std::uint64_t group;  ///< 0 if this place is not used
    std::uint32_t local_rank;
    std::uint32_t remote_rank;
    std::uint32_t rank_count;
    std::uint32_t stage;
    std::uint64_t notify;
    std::uint64_t time;  ///< when the task was made
    double estimated_us;
    std::uint64_t source;
    std::uint64_t destination;
    std::uint64_t bytes;
    std::uint32_t task;
    std::uint32_t unused;
    std::uint16_t stream;
    std::uint16_t plane;
    std::uint8_t reduction;
    std::uint8_t data_type;
    std::uint8_t link;
    std::uint8_t transport;
    std::uint8_t rdma_type;
    std::array<std::uint8_t, 11> unused2;
};

/// The header has no time. These records come in batches, stream by stream, after their tasks were made.
struct AiCpuTransfers {
    Header header;
    std::array<AiCpuTransfer, 2> transfers;
};
static_assert(sizeof(AiCpuTransfers) == 256);

/// One turn of an MC2 operator. Each of its phases lasts from one of the times to the next.
template <std::size_t Phases>
struct Mc2Turn {
    Header header;
    std::array<std::uint64_t, Phases + 1> times;
    std::uint64_t bytes;
    std::uint32_t device;
    std::uint16_t stream;
    std::uint16_t task;
    std::uint8_t version;
    std::uint8_t turns;
    std::uint8_t turn;
    std::array<std::uint8_t, 205 - 8 * Phases> unused;
};
using CommunicationTurn = Mc2Turn<6>;
using ComputeTurn = Mc2Turn<2>;
static_assert(sizeof(CommunicationTurn) == 256 && sizeof(ComputeTurn) == 256);

}  // namespace npupipe::wire
