// The host's records that need no join, and only become rows of tables.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <tuple>

#include "wire/host_records.hpp"

namespace npupipe::wire {

/// An entry of the type dictionary. The vendor's collector names a record's file after it.
struct HostType {
    std::string_view name;
    std::uint16_t level;  ///< with the usual number, this identifies a type whose name was never registered
    std::uint32_t number;
};

/// A mark or a whole range of the application. A long mstx message takes several, with one mark id.
struct TxInfo {
    static constexpr HostType host_type{"msproftx", level::tx, 0};

    Header header;
    std::uint16_t is_mstx;
    std::uint16_t segment;
    std::array<std::uint32_t, 2> unused;
    std::uint32_t process;
    std::uint32_t thread;
    std::uint32_t category;
    std::uint32_t event_type;
    std::int32_t payload_type;
    std::uint64_t payload;
    std::uint64_t start;
    std::uint64_t end;
    std::uint64_t mark;
    std::uint64_t domain;
    std::int32_t message_type;
    std::array<char, 156> message;
};
static_assert(sizeof(TxInfo) == 256);

struct [[gnu::packed]] FusionInfo {
    static constexpr HostType host_type{"fusion_op_info", level::node, 2};

    Header header;
    std::uint64_t name;
    std::uint32_t count;
    std::array<std::uint64_t, 5> bytes;  ///< input, output, weight, workspace, total
    std::array<std::uint64_t, 8> originals;
    std::array<std::uint8_t, 116> unused;
};
static_assert(sizeof(FusionInfo) == 256);

struct GraphIdMap {
    static constexpr HostType host_type{"graph_id_map", level::model, 0};

    Header header;
    std::uint64_t model_name;
    std::uint32_t graph;
    std::uint32_t model;
    std::array<std::uint8_t, 216> unused;
};
static_assert(sizeof(GraphIdMap) == 256);

struct TaskMemoryInfo {
    static constexpr HostType host_type{"task_memory_info", level::node, 6};

    Header header;
    std::uint64_t address;
    std::int64_t bytes;  ///< negative for a release
    std::uint64_t op_name;
    std::uint64_t total_allocated;
    std::uint64_t total_reserved;
    std::uint32_t device;
    std::array<std::uint8_t, 188> unused;
};
static_assert(sizeof(TaskMemoryInfo) == 256);

/// Each record's feed, file name and size follow from this list, and the live collector forwards what is in it.
using HostTableRecords = std::tuple<TxInfo, FusionInfo, GraphIdMap, TaskMemoryInfo>;

}  // namespace npupipe::wire
