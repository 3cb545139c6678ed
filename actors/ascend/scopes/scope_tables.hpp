// The tables that hold what a program reports to the scope profiler.
#pragma once

#include "support/columns.hpp"

namespace npupipe::actors::scope_tables {

/// Every table opens with these.
inline constexpr std::array origin{column::instant("time_ns", "time(us)", "When it was reported"),
                                   column::integer("thread", "thread", "The thread that reported it")};
inline constexpr ColumnType op_name = column::text("op_name", "op_name", "The operator's name");
inline constexpr ColumnType model = column::integer("model", "model", "The model's id");
inline constexpr ColumnType graph = column::integer("graph", "graph", "The graph's id");
inline constexpr ColumnType allocated =
    column::integer("total_allocated_bytes", "total_allocated_bytes", "All that is allocated").in("bytes");

inline constexpr auto operators =
    declare_table("scope_operator", "A row for each operator that the program reported.", origin, op_name,
                  column::text("op_type", "op_type", "Its type, such as MatMulV2"),
                  column::text("core_type", "core_type", "The kind of core that runs it"),
                  column::integer("block_count", "block_count", "Its blocks"),
                  column::integer("mix_block_count", "mix_block_count", "Its blocks on the other kind of core"),
                  column::integer("dynamic", "dynamic", "1 if its shapes are dynamic"),
                  column::integer("hf32", "hf32", "1 if it may compute in HF32"));
inline constexpr auto tensors =
    declare_table("scope_tensor", "A row for each input or output of an operator.", origin, op_name,
                  column::text("direction", "direction", "input or output"),
                  column::integer("index", "index", "Its place among those"),
                  column::text("data_type", "data_type", "Such as FLOAT16"),
                  column::text("format", "format", "Such as ND"), column::text("shape", "shape", "Its dimensions"));
inline constexpr auto contexts = declare_table("scope_context", "A row for each mixed or FFTS+ operator.", origin,
                                               op_name, column::text("contexts", "contexts", "Its context ids"));
inline constexpr auto fusions =
    declare_table("scope_fusion", "A row for each operator that replaces several others.", origin, op_name,
                  column::text("original_ops", "original_ops", "The operators that it replaces"), model,
                  column::integer("input_bytes", "input_bytes", "Its inputs").in("bytes"),
                  column::integer("output_bytes", "output_bytes", "Its outputs").in("bytes"),
                  column::integer("weight_bytes", "weight_bytes", "Its weights").in("bytes"),
                  column::integer("workspace_bytes", "workspace_bytes", "Its workspace").in("bytes"));
inline constexpr auto graphs =
    declare_table("scope_graph", "A row for each graph that was compiled to a model.", origin, graph, model,
                  column::text("model_name", "model_name", "The model's name"));
inline constexpr auto streams =
    declare_table("scope_stream", "A row for each stream of a graph.", origin, model,
                  column::integer("logical_stream", "logical_stream", "The stream in the graph"),
                  column::text("physical_streams", "physical_streams", "The device's streams that carry it"));
inline constexpr auto task_memory = declare_table(
    "scope_task_memory", "A row for each allocation or release of device memory.", origin, op_name,
    column::integer("device", "device", "The device's number"), column::text("address", "address", "In hexadecimal"),
    column::integer("bytes", "bytes", "Its size; negative for a release").in("bytes"), allocated,
    column::integer("total_reserved_bytes", "total_reserved_bytes", "All that is reserved").in("bytes"));
inline constexpr auto static_memory =
    declare_table("scope_static_memory", "A row for each piece of memory that a static graph plans.", origin, op_name,
                  graph, column::integer("bytes", "bytes", "Its size").in("bytes"),
                  column::integer("first_node", "first_node", "The first node that uses it"),
                  column::integer("last_node", "last_node", "The last node that uses it"), allocated);

inline constexpr std::array<TableType, 8> all{operators, tensors, contexts,    fusions,
                                              graphs,    streams, task_memory, static_memory};

}  // namespace npupipe::actors::scope_tables
