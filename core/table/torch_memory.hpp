// torch_npu's two tables of device memory. It writes them under the names of two of msprof's, and in MB.
#pragma once

#include "support/columns.hpp"

namespace npupipe {
namespace column {

constexpr ColumnType bytes(const char* id, const char* header, const char* help) {
    return integer(id, header, help).in("B");
}

inline constexpr ColumnType stream_address =
    integer("stream_ptr", "Stream Ptr", "The address of the stream that the memory belongs to");

}  // namespace column

inline constexpr auto torch_memory_record_table = declare_table(
    "torch_memory_record", "A row for each allocation or release of device memory in a PyTorch program.",
    column::text("component", "Component",
                 "PTA for torch_npu's caching allocator, WORKSPACE for its allocator of workspaces, GE for the graph "
                 "engine, and PTA+GE for the sum of PTA and GE"),
    column::instant("timestamp_ns", "Timestamp(us)", "When it happened"),
    column::bytes("total_allocated", "Total Allocated(B)", "The memory that tensors held after it"),
    column::bytes("total_reserved", "Total Reserved(B)", "The memory that the allocator held after it"),
    column::bytes("total_active", "Total Active(B)", "The memory that tensors or streams held after it"),
    column::stream_address, column::device);

inline constexpr auto torch_operator_memory_table = declare_table(
    "torch_operator_memory", "A row for each allocation of device memory by an operator of a PyTorch program.",
    column::text("name", "Name", "The operator's name"), column::bytes("size", "Size(B)", "The size of the allocation"),
    column::instant("allocation_time_ns", "Allocation Time(us)", "When it was made"),
    column::instant("release_time_ns", "Release Time(us)", "When its tensor gave it back"),
    column::instant("active_release_time_ns", "Active Release Time(us)", "When no stream used it any more"),
    column::duration("duration_ns", "Duration(us)", "The time until its release"),
    column::duration("active_duration_ns", "Active Duration(us)", "The time until its active release"),
    column::bytes("allocation_total_allocated", "Allocation Total Allocated(B)",
                  "The memory that tensors held after the allocation"),
    column::bytes("allocation_total_reserved", "Allocation Total Reserved(B)",
                  "The memory that the allocator held after the allocation"),
    column::bytes("allocation_total_active", "Allocation Total Active(B)",
                  "The memory that tensors or streams held after the allocation"),
    column::bytes("release_total_allocated", "Release Total Allocated(B)",
                  "The memory that tensors held after the release"),
    column::bytes("release_total_reserved", "Release Total Reserved(B)",
                  "The memory that the allocator held after the release"),
    column::bytes("release_total_active", "Release Total Active(B)",
                  "The memory that tensors or streams held after the release"),
    column::stream_address, column::device,
    column::text("component", "Component",
                 "PTA for an allocation of torch_npu's, or GE for one of the graph engine's"));

}  // namespace npupipe
