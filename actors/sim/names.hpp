// The numbers that stand for names in records, and the names that the dictionaries give them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "process/profapi.hpp"
#include "wire/host_records.hpp"

namespace npupipe::sim {

/// A string, and the vendor's hash of it. The strings are ASCII literals.
struct Name {
    std::string_view text;
    std::uint64_t hash;

    constexpr Name(const char* literal = "") : text{literal}, hash{wire::profapi::hash_of(text)} {}
};

/// An entry of the type dictionary: a kind of span, record or task.
struct Type {
    std::uint16_t level = 0;
    std::uint32_t number = 0;
    std::string_view name;
};

/// The types that belong to no operator.
namespace type {

inline constexpr Type task_track{wire::level::runtime, 802, "task_track"};
inline constexpr Type copy_info{wire::level::runtime, 801, "memcpy_info"};
inline constexpr Type attribute_info{wire::level::node, 9, "node_attr_info"};
inline constexpr Type capture_stream_info{wire::level::runtime, 803, "capture_stream_info"};
inline constexpr Type expand_stream_spec{wire::level::runtime, 804, "expand_stream_spec"};
inline constexpr Type capture_op_info{wire::level::runtime, 805, "capture_op_info"};
inline constexpr Type xpu_run{wire::level::runtime, 806, "dpu_track"};
inline constexpr Type node_basic_info{wire::level::node, 0, "node_basic_info"};
inline constexpr Type tensor_info{wire::level::node, 1, "tensor_info"};
inline constexpr Type context_id_info{wire::level::node, 4, "context_id_info"};
inline constexpr Type node_launch{wire::level::node, 5, "launch"};
inline constexpr Type model_execute{wire::level::model, 1, "ModelExecute"};
inline constexpr Type model_load{wire::level::model, 2, "ModelLoad"};
inline constexpr Type begin_capture{wire::level::acl, 196611, "aclmdlRICaptureBegin"};
inline constexpr Type create_stream{wire::level::acl, 196671, "aclrtCreateStream"};
inline constexpr Type destroy_stream{wire::level::acl, 196673, "aclrtDestroyStream"};
inline constexpr Type synchronize{wire::level::acl, 196675, "aclrtSynchronizeStream"};
inline constexpr Type allocate{wire::level::acl, 196687, "aclrtMalloc"};
inline constexpr Type launch_kernel{wire::level::acl, 196696, "aclrtLaunchKernel"};
inline constexpr Type hccl_op_info{wire::level::node, 10, "hccl_op_info"};
inline constexpr Type group_streams{wire::level::node, 12, "mc2_comm_info"};
inline constexpr Type fusion_op_info{wire::level::node, 2, "fusion_op_info"};
inline constexpr Type task_memory{wire::level::node, 6, "task_memory_info"};
inline constexpr Type graph_id_map{wire::level::model, 0, "graph_id_map"};
inline constexpr Type tx{20500, 0, "msproftx"};
inline constexpr Type hccl_info{wire::level::communication, 0, "hccl_info"};
inline constexpr Type context_range{wire::level::communication, 4, "context_id_info"};
inline constexpr Type master{wire::level::communication, 65537, "master"};
inline constexpr Type slave{wire::level::communication, 65538, "slave"};

inline constexpr std::array all{hccl_op_info,
                                group_streams,
                                copy_info,
                                attribute_info,
                                fusion_op_info,
                                task_memory,
                                graph_id_map,
                                tx,
                                hccl_info,
                                context_range,
                                master,
                                slave,
                                task_track,
                                capture_stream_info,
                                expand_stream_spec,
                                capture_op_info,
                                xpu_run,
                                node_basic_info,
                                tensor_info,
                                context_id_info,
                                node_launch,
                                model_execute,
                                model_load,
                                begin_capture,
                                create_stream,
                                destroy_stream,
                                synchronize,
                                launch_kernel,
                                allocate};

}  // namespace type

/// The names that belong to no operation.
namespace name {

inline constexpr Name all_reduce{"hcom_allReduce_"};
inline constexpr Name all_gather{"hcom_allGather_"};
inline constexpr Name receive{"hcom_receive_"};
inline constexpr Name world{"hccl_world_group"};
inline constexpr Name mesh{"MESH-RING"};
inline constexpr Name notify_record{"Notify_Record"};
inline constexpr Name notify_wait{"Notify_Wait"};
inline constexpr Name copy{"Memcpy"};
inline constexpr Name reduce{"Reduce_Inline"};
inline constexpr Name aiv_kernel{"AivKernel"};
inline constexpr Name tensor_group{"group_name_tp"};
inline constexpr Name all_reduce_on_vector_cores{"allreduceAivKernel"};
inline constexpr Name all_reduce_on_ai_cpu{"allreduceAicpuKernel"};
inline constexpr Name all_gather_on_ai_cpu{"allgatherAicpuKernel"};
inline constexpr Name receive_on_ai_cpu{"receiveAicpuKernel"};
inline constexpr Name ai_cpu_server{"RunAicpuRpcSrvLaunchV2"};
inline constexpr Name ai_cpu_set_up{"hcomAicpuInit"};
inline constexpr Name mc2_on_ai_cpu{"MatmulAllReduceMc2AicpuKernel"};
inline constexpr Name mc2{"MatmulAllReduce"};
inline constexpr Name matmul_attributes{"transpose_x1:false|transpose_x2:true"};
inline constexpr Name domain{"default"};
inline constexpr Name model{"transformer"};
inline constexpr Name fused{"fused_block"};

inline constexpr std::array all{all_reduce,
                                all_gather,
                                receive,
                                world,
                                mesh,
                                notify_record,
                                notify_wait,
                                copy,
                                reduce,
                                aiv_kernel,
                                domain,
                                model,
                                fused,
                                tensor_group,
                                all_reduce_on_vector_cores,
                                all_reduce_on_ai_cpu,
                                all_gather_on_ai_cpu,
                                receive_on_ai_cpu,
                                ai_cpu_server,
                                ai_cpu_set_up,
                                mc2_on_ai_cpu,
                                mc2,
                                matmul_attributes};

}  // namespace name
}  // namespace npupipe::sim
