#include "sim/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/chip.hpp"
#include "sim/parallel_plan.hpp"
#include "sim/serving.hpp"
#include "sim/trial.hpp"

namespace npupipe::sim {
namespace {

constexpr Type runtime(std::uint32_t number, std::string_view name) { return {wire::level::runtime, number, name}; }
constexpr Type acl(std::uint32_t number, std::string_view name) { return {wire::level::acl, number, name}; }

/// How the runtime and the device name a kind of task. Kernels bring their own ACL call and duration.
Operation operation_of(Kind kind, const Chip& chip) {
    const auto kernel = [&](Type task_type, unsigned sqe_type, CoreType core, std::uint8_t subtask_type = 0) {
        return Operation{.kind = kind,
                         .task_type = task_type,
                         .sqe_type = sqe_type,
                         .runtime_api = runtime(1003, "KernelLaunch"),
                         .core = core,
                         .subtask_type = subtask_type};
    };
    constexpr unsigned placeholder = 3;
    constexpr Type cube_kernel = runtime(0, "KERNEL_AICORE");
    const unsigned vector_sqe = chip.v6 ? 1 : 0;
    switch (kind) {
        case Kind::cube:
            return kernel(cube_kernel, 0, {0, "AI_CORE"});
        case Kind::vector:
            return kernel(chip.split_cores ? runtime(66, "KERNEL_AIVEC") : cube_kernel, vector_sqe,
                          chip.hwts ? CoreType{0, "AI_CORE"} : CoreType{2, "AI_VECTOR_CORE"});
        case Kind::mixed_cube:
            return kernel(runtime(108, "KERNEL_MIX_AIC"), 0, {4, "MIX_AIC"}, 6);
        case Kind::mixed_vector:
            return kernel(runtime(109, "KERNEL_MIX_AIV"), vector_sqe, {5, "MIX_AIV"}, 7);
        case Kind::ffts_plus:
            return kernel(runtime(52, "FFTS_PLUS"), 0, {0, "AI_CORE"});
        case Kind::ai_cpu:
        case Kind::xpu:
            return kernel(runtime(1, "KERNEL_AICPU"), chip.v6 ? 5 : 1, {1, "AI_CPU"});
        case Kind::event_wait:
            return {kind,
                    chip.v6 ? runtime(111, "DAVID_EVENT_WAIT") : runtime(3, "EVENT_WAIT"),
                    chip.v6 ? 7U : 5U,
                    runtime(1008, "StreamWaitEvent"),
                    acl(196678, "aclrtStreamWaitEvent"),
                    20ns};
        case Kind::notify_wait:
            return {kind, runtime(14, "NOTIFY_WAIT"), 7, {}, {}, 20ns};
        case Kind::model_wait:
            return {kind, runtime(601, "MODEL_WAIT_COMPLETE"), 7, {}, {}, 20ns};
        case Kind::copy:
            return {kind, runtime(5, "MEMCPY_ASYNC"), 11, runtime(1103, "MemcpyAsync"), acl(196662, "aclrtMemcpyAsync"),
                    60us};
        case Kind::event_record:
            return {kind,
                    chip.v6 ? runtime(110, "DAVID_EVENT_RECORD") : runtime(2, "EVENT_RECORD"),
                    chip.v6 ? 6U : 4U,
                    runtime(1012, "EventRecord"),
                    acl(196640, "aclrtRecordEvent"),
                    20ns};
        case Kind::notify_record:
            return {kind, runtime(15, "NOTIFY_RECORD"), 6, runtime(1045, "NotifyRecord"), {}, 20ns};
        case Kind::ffts_transfers:
            return {.kind = kind,
                    .task_type = runtime(52, "FFTS_PLUS"),
                    .runtime_api = runtime(1109, "FftsPlusTaskLaunch"),
                    .duration = 120us,
                    .contexts = 3,
                    .subtask_type = 8};
        case Kind::mark:
            return {kind, runtime(26, "PROFILER_TRACE_EX"), placeholder, {}, {}, 20ns};
        case Kind::model_execute:
            return {kind,
                    runtime(13, "MODEL_EXECUTE"),
                    20,
                    runtime(1039, "ModelExecute"),
                    acl(196609, "aclmdlRIExecuteAsync"),
                    3us};
        case Kind::stream_active:
            return {kind, runtime(19, "STREAM_ACTIVE"), 20, {}, {}, 1us};
        case Kind::end_graph:
            return {kind, runtime(67, "MODEL_END_GRAPH"), 6, {}, {}, 20ns};
        case Kind::profiling_enable:
            return {kind, runtime(64, "PROFILING_ENABLE"), placeholder, {}, {}, 20ns};
        case Kind::profiling_disable:
            return {kind, runtime(65, "PROFILING_DISABLE"), placeholder, {}, {}, 20ns};
        case Kind::flip:
            break;
    }
    return {kind, runtime(98, "FLIP_TASK"), placeholder, {}, {}, 0ns};
}

/// A tensor's type and shape. All are in ND format.
struct Value {
    std::uint32_t data_type;
    std::array<std::uint32_t, 8> shape;
};

struct Kernel {
    Kind kind;
    Type api;
    Name op_name;
    Name op_type;
    Name kernel_name;
    Time duration;
    std::uint16_t blocks;
    std::vector<Value> inputs;
    std::vector<Value> outputs;
    std::uint32_t entries = 1;
};

Operation operation_of(const Kernel& kernel, const Chip& chip) {
    Kind kind = kernel.kind;
    if (!chip.split_cores && kind == Kind::mixed_cube) kind = Kind::cube;
    if (!chip.split_cores && kind == Kind::mixed_vector) kind = Kind::vector;

    Operation operation = operation_of(kind, chip);
    operation.acl_api = kernel.api;
    operation.duration = kernel.duration;
    operation.entries = kernel.entries;
    operation.op_name = kernel.op_name;
    operation.op_type = kernel.op_type;
    if (chip.launch_record_bytes >= wire::TaskTrack::payload_with_name) operation.kernel_name = kernel.kernel_name;
    const bool is_on_vector_cores = chip.split_cores && operation.mainly_vector();
    operation.blocks = std::min(kernel.blocks, is_on_vector_cores ? chip.vector_cores : chip.cube_cores);
    if (kind == Kind::mixed_cube) operation.mix_ratio = 2;
    if (chip.subtasks && (kind == Kind::mixed_cube || kind == Kind::mixed_vector)) operation.contexts = 1;
    if (kind == Kind::ffts_plus) operation.contexts = 3;

    constexpr std::uint32_t nd_format = 2;
    for (const Value& input : kernel.inputs) operation.tensors.push_back({0, nd_format, input.data_type, input.shape});
    for (const Value& output : kernel.outputs)
        operation.tensors.push_back({1, nd_format, output.data_type, output.shape});
    return operation;
}

constexpr std::uint32_t float32 = 0;
constexpr std::uint32_t float16 = 1;
constexpr std::uint32_t int64 = 9;
constexpr std::uint32_t boolean = 12;

// A layer over 512 tokens, with 16 heads of 128.
constexpr Value hidden{float16, {512, 2048}};
constexpr Value wide{float16, {512, 5632}};
constexpr Value packed{float16, {512, 6144}};
constexpr Value heads{float16, {1, 16, 512, 128}};
constexpr Value angles{float16, {1, 1, 512, 128}};
constexpr Value gain{float16, {2048}};
constexpr Value per_token{float32, {512, 1}};
constexpr Value softmax_state{float32, {1, 16, 512, 8}};
constexpr Value widening{float16, {2048, 5632}};
constexpr Value narrowing{float16, {5632, 2048}};
constexpr Value token_ids{int64, {512}};

constexpr std::size_t gate_projection_index = 8;

std::vector<Kernel> layer_kernels() {
    const auto matmul = [](Name name, Time duration, Value left, Value right, Value product) {
        return Kernel{Kind::cube,
                      acl(327683, "aclnnMatmul"),
                      "aclnnMatmul_MatMulCommon_MatMulV2",
                      "MatMulV2",
                      name,
                      duration,
                      24,
                      {left, right},
                      {product}};
    };
    const Kernel norm{Kind::vector,
                      acl(327701, "aclnnRmsNorm"),
                      "aclnnRmsNorm_RmsNorm",
                      "RmsNorm",
                      "RmsNorm_fp16_high_performance_30",
                      9us,
                      40,
                      {hidden, gain},
                      {hidden, per_token}};
    const Kernel residual{Kind::vector,
                          acl(327695, "aclnnAdd"),
                          "aclnnAdd_AddAiCore_Add",
                          "Add",
                          "Add_fp16_high_performance_210000000",
                          4us,
                          48,
                          {hidden, hidden},
                          {hidden}};
    return {
        norm,
        matmul("MatMulV2_ND_ND_FP16_FP16_false_true_all_99025", 52us, hidden, {float16, {2048, 6144}}, packed),
        {Kind::vector,
         acl(327702, "aclnnPermute"),
         "aclnnPermute_TransposeAiCore_Transpose",
         "Transpose",
         "Transpose_fp16_high_performance_5",
         8us,
         48,
         {packed, {int64, {4}}},
         {{float16, {3, 16, 512, 128}}}},
        {Kind::vector,
         acl(327703, "aclnnRotaryPositionEmbedding"),
         "aclnnRotaryPositionEmbedding_RotaryMul",
         "RotaryMul",
         "RotaryMul_fp16_high_performance_2",
         11us,
         32,
         {heads, angles, angles},
         {heads}},
        {Kind::mixed_cube,
         acl(327704, "aclnnFlashAttentionScore"),
         "aclnnFlashAttentionScore_FlashAttentionScore",
         "FlashAttentionScore",
         "FlashAttentionScore_fp16_5406197344",
         68us,
         16,
         {heads, heads, heads, {boolean, {512, 512}}},
         {softmax_state, softmax_state, heads},
         2},
        matmul("MatMulV2_ND_ND_FP16_FP16_false_true_all_66177", 19us, hidden, {float16, {2048, 2048}}, hidden),
        residual,
        norm,
        matmul("MatMulV2_ND_ND_FP16_FP16_false_true_all_98513", 47us, hidden, widening, wide),
        matmul("MatMulV2_ND_ND_FP16_FP16_false_true_all_99026", 47us, hidden, widening, wide),
        {Kind::vector,
         acl(327705, "aclnnSilu"),
         "aclnnSilu_SiluAiCore_Swish",
         "Swish",
         "Swish_fp16_high_performance_210010000",
         7us,
         48,
         {wide},
         {wide}},
        {Kind::vector,
         acl(327706, "aclnnMul"),
         "aclnnMul_MulAiCore_Mul",
         "Mul",
         "Mul_fp16_high_performance_221000002",
         8us,
         48,
         {wide, wide},
         {wide}},
        matmul("MatMulV2_ND_ND_FP16_FP16_false_true_all_66257", 49us, wide, narrowing, hidden),
        residual,
        {Kind::mixed_vector,
         acl(327707, "aclnnMean"),
         "aclnnMean_ReduceMeanAiCore_ReduceMean",
         "ReduceMean",
         "ReduceMean_fp32_high_precision_50000400",
         6us,
         32,
         {hidden, {int64, {1}}},
         {per_token}},
        {Kind::ai_cpu,
         acl(327708, "aclnnCumsum"),
         "aclnnCumsum_CumsumAiCpu_Cumsum",
         "Cumsum",
         "Cumsum",
         24us,
         1,
         {token_ids, {int64, {}}},
         {token_ids},
         4},
    };
}

/// In the order of ParallelKernel.
std::vector<Kernel> parallel_kernels() {
    constexpr Value routed{float16, {1024, 2048}};
    constexpr Value chosen{int64, {512, 2}};
    constexpr Value vocabulary{float16, {32000, 2048}};
    return {{Kind::vector,
             acl(327751, "aclnnEmbedding"),
             "aclnnEmbedding_GatherV2AiCore_GatherV2",
             "GatherV2",
             "GatherV2_fp16_high_precision_900016000",
             5us,
             48,
             {vocabulary, token_ids},
             {hidden}},
            {Kind::vector,
             acl(327752, "aclnnNLLLoss"),
             "aclnnNLLLoss_NLLLossAiCore_NLLLoss",
             "NLLLoss",
             "NLLLoss_fp16_high_performance_1",
             5us,
             48,
             {hidden, token_ids},
             {per_token}},
            {Kind::vector,
             acl(327753, "aclnnMoeDistributeDispatchV2"),
             "aclnnMoeDistributeDispatchV2_MoeDistributeDispatchV2",
             "MoeDistributeDispatchV2",
             "MoeDistributeDispatchV2_fp16_10000",
             40us,
             48,
             {hidden, chosen},
             {routed}},
            {Kind::cube,
             acl(327754, "aclnnGroupedMatmulV4"),
             "aclnnGroupedMatmulV4_GroupedMatmul_GroupedMatmul",
             "GroupedMatmul",
             "GroupedMatmul_fp16_0",
             100us,
             24,
             {routed, {float16, {4, 2048, 2048}}},
             {routed}},
            {Kind::vector,
             acl(327755, "aclnnMoeDistributeCombineV2"),
             "aclnnMoeDistributeCombineV2_MoeDistributeCombineV2",
             "MoeDistributeCombineV2",
             "MoeDistributeCombineV2_fp16_10000",
             25us,
             48,
             {routed, chosen},
             {hidden}}};
}

}  // namespace

Catalog::Catalog(const Scenario& scenario) {
    const Chip& chip = chip_named(scenario.chip);
    for (const Kernel& kernel : layer_kernels()) layer_.push_back(operation_of(kernel, chip));
    if (scenario.parallel.is_set()) {
        for (const Kernel& kernel : parallel_kernels()) parallel_.push_back(operation_of(kernel, chip));
        const ParallelPlan plan{scenario};
        for (const RankGroup* group : plan.groups()) parallel_names_.push_back(group->name);
        for (const Name& type : {name::reduce_scatter, name::send_receive}) parallel_names_.emplace_back(type.text);
    }
    for (std::vector<Operation>* kernels : {&layer_, &parallel_}) {
        for (Operation& kernel : *kernels) {
            const Scenario::Slowdown& slowdown = scenario.slowdown;
            if (!slowdown.op_type.empty() && slowdown.op_type != kernel.op_type.text) continue;
            kernel.duration += kernel.duration * slowdown.percent / 100;
        }
    }

    if (scenario.serving.steps > 0) serving_ = serving_operations(layer_);
    if (scenario.trial.steps > 0) trial_ = trial_operations(scenario, layer_.front());

    const Kernel fused{Kind::ffts_plus,
                       acl(327709, "aclnnFFN"),
                       "aclnnFFN_FFN",
                       "FFN",
                       "FFN_fp16_high_performance_1",
                       90us,
                       24,
                       {hidden, widening, narrowing},
                       {hidden},
                       3};
    const Kernel sampling{Kind::xpu, type::launch_kernel, "SampleTokens", "SampleTokens", "SampleTokens", 150us, 1, {},
                          {},        chip.v6 ? 5U : 2U};
    const Kernel gather{Kind::vector, {}, "allGatherAivKernel", "allGatherAivKernel", "allGatherAivKernel", 30us, 8};
    for (const Kernel& kernel : {fused, sampling, gather}) others_.emplace(kernel.kind, operation_of(kernel, chip));
    for (auto number = static_cast<int>(Kind::event_wait); number <= static_cast<int>(Kind::flip); ++number) {
        const auto kind = static_cast<Kind>(number);
        others_.emplace(kind, operation_of(kind, chip));
    }
}

const Operation& Catalog::side_kernel() const { return layer_.at(gate_projection_index); }

std::vector<const Operation*> Catalog::all() const {
    std::vector<const Operation*> operations;
    operations.reserve(layer_.size() + others_.size());
    for (const Operation& kernel : layer_) operations.push_back(&kernel);
    for (const Operation& kernel : serving_) operations.push_back(&kernel);
    for (const Operation& kernel : trial_) operations.push_back(&kernel);
    for (const Operation& kernel : parallel_) operations.push_back(&kernel);
    for (const auto& other : others_) operations.push_back(&other.second);
    return operations;
}

std::string Catalog::hash_dictionary() const {
    std::vector<Name> names{name::all.begin(), name::all.end()};
    for (const std::string& text : parallel_names_) names.emplace_back(text.c_str());
    for (const Operation* operation : all()) {
        names.insert(names.end(), {operation->op_name, operation->op_type, operation->kernel_name});
    }
    std::set<std::string> lines;
    for (const Name& known : names) {
        if (!known.text.empty()) lines.insert(fmt::format("{}:{}\n", known.hash, known.text));
    }
    return fmt::to_string(fmt::join(lines, ""));
}

std::string Catalog::type_dictionary() const {
    std::vector<Type> types{type::all.begin(), type::all.end()};
    for (const Operation* operation : all()) {
        types.insert(types.end(), {operation->task_type, operation->runtime_api, operation->acl_api});
    }
    std::set<std::string> lines;
    for (const Type& known : types) {
        if (known.level != 0) lines.insert(fmt::format("{}_{}:{}\n", known.level, known.number, known.name));
    }
    return fmt::to_string(fmt::join(lines, ""));
}

}  // namespace npupipe::sim
