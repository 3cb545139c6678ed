#include "sim/serving.hpp"

#include <algorithm>
#include <bit>

#include "sim/launch.hpp"
#include "sim/metadata.hpp"

namespace npupipe::sim {
namespace {

struct ServingKernel {
    Name op_name;
    Name op_type;
    Time duration;  ///< for a few tokens
    bool multiplies = false;
};

/// The names and their order in a step follow real profiles of vLLM-Ascend.
constexpr std::array serving_kernels{
    ServingKernel{"aclnnInplaceFillScalar_FillAiCore_Fill", "Fill", 2us},
    ServingKernel{"aclnnArange_ArangeAiCore_Range", "Range", 6us},
    ServingKernel{"aclnnCast_CastAiCore_Cast", "Cast", 2us},
    ServingKernel{"aclnnEmbedding_GatherV2AiCore_GatherV2", "GatherV2", 8us},
    ServingKernel{"aclnnRmsNorm_RmsNorm", "RmsNorm", 5us},
    ServingKernel{"aclnnAddRmsNorm_AddRmsNorm", "AddRmsNorm", 6us},
    ServingKernel{"aclnnPowTensorScalar_PowsAiCore_Pows", "Pows", 3us},
    ServingKernel{"aclnnMean_ReduceMeanAiCore_ReduceMean", "ReduceMean", 4us},
    ServingKernel{"aclnnAdd_AddAiCore_Add", "Add", 2us},
    ServingKernel{"aclnnRsqrt_RsqrtAiCore_Rsqrt", "Rsqrt", 1us},
    ServingKernel{"aclnnMul_MulAiCore_Mul", "Mul", 3us},
    ServingKernel{"aclnnMatmul_MatMulCommon_MatMulV2", "MatMulV2", 20us, true},
    ServingKernel{"aclnnRotaryPositionEmbedding_RotaryMul", "RotaryMul", 6us},
    ServingKernel{"aclnnScatterPaKvCache_ScatterPaKvCache", "ScatterPaKvCache", 5us},
    ServingKernel{"aclnnFusedInferAttentionScore_FusedInferAttentionScore", "FusedInferAttentionScore", 40us, true},
    ServingKernel{"aclnnPromptFlashAttention_PromptFlashAttention", "PromptFlashAttention", 50us, true},
    ServingKernel{"aclnnSwiGlu_SwiGlu", "SwiGlu", 5us},
    ServingKernel{"aclnnMoeGatingTopK_MoeGatingTopK", "MoeGatingTopK", 6us},
    ServingKernel{"aclnnMoeInitRouting_MoeInitRouting", "MoeInitRouting", 12us},
    ServingKernel{"aclnnGroupedMatmul_GroupedMatmul", "GroupedMatmul", 45us, true},
    ServingKernel{"aclnnMoeFinalizeRouting_MoeFinalizeRouting", "MoeFinalizeRouting", 9us},
    ServingKernel{"aclnnIndexSelect_GatherV3AiCore_GatherV3", "GatherV3", 4us},
    ServingKernel{"aclnnSoftmax_SoftmaxAiCore_SoftmaxV2", "SoftmaxV2", 25us},
    ServingKernel{"aclnnDiv_RealDivAiCore_RealDiv", "RealDiv", 8us},
    ServingKernel{"aclnnArgMax_ArgMaxV2AiCore_ArgMaxV2", "ArgMaxV2", 15us},
};

constexpr std::uint32_t most_requests = 24;
constexpr std::uint32_t largest_graph = 16;

}  // namespace

std::vector<Operation> serving_operations(const std::vector<Operation>& layer) {
    std::vector<Operation> operations;
    for (const ServingKernel& kernel : serving_kernels) {
        Operation& operation = operations.emplace_back(layer.at(kernel.multiplies ? 1 : 0));
        operation.op_name = kernel.op_name;
        operation.op_type = kernel.op_type;
        if (!operation.kernel_name.text.empty()) operation.kernel_name = kernel.op_type;
        operation.duration = kernel.duration;
    }
    return operations;
}

Serving::Serving(Runtime& shared, Device& own_device)
    : HostThread{shared, own_device, process_id + own_device.number()} {
    Random& random = runtime.random;
    const auto first_with_experts = static_cast<std::int64_t>(random.below(3));
    model_.dense_layers = random.chance(0.5) ? runtime.scenario.layers : first_with_experts;
    for (bool* trait : {&model_.has_fused_norms, &model_.norms_queries_and_keys, &model_.has_prefill_kernel,
                        &model_.samples_greedily})
        *trait = random.chance(0.5);
    requests_ = static_cast<std::uint32_t>(random.below(2) * random.below(most_requests));
    runtime.agenda.wake_in(10us, *this);
}

void Serving::plan_more() {
    if (has_ended_) return;
    if (steps_ == runtime.scenario.serving.steps) {
        has_ended_ = true;
        for (auto& [size, graph] : graphs_) graph.plan_destroy();
        for (const Call& call : destroy_streams()) plan(call);
        return;
    }
    ++steps_;
    Random& random = runtime.random;
    if (requests_ == 0 && steps_ > 1) plan([this] { return returned(runtime.random.around(Time{5ms})); });
    if (requests_ == 0 || (requests_ < most_requests && random.chance(runtime.scenario.serving.prefills))) {
        const auto arrivals = static_cast<std::uint32_t>(1 + random.below(3));
        const auto prompt = static_cast<std::uint32_t>(64 * (1 + random.below(8)));
        requests_ += arrivals;
        plan_step(true, arrivals * prompt);
    } else {
        plan_step(false, requests_);
        if (random.chance(0.3)) --requests_;
    }
    // The host reads the tokens, and schedules the next step.
    plan(synchronize(streams.front()));
    plan([this] { return returned(runtime.random.around(Time{300us})); });
}

void Serving::plan_step(bool is_prefill, std::uint32_t tokens) {
    const ModelPlace step{.step = steps_, .is_prefill = is_prefill};
    const bool replays = runtime.scenario.serving.graphs && !is_prefill && tokens <= largest_graph;
    Graph* const graph = replays ? &graph_for(std::bit_ceil(tokens)) : nullptr;

    Script inputs;
    if (is_prefill) add(inputs, {"Range", "Mul", "Add"}, tokens);
    for (std::uint64_t fills = 1 + runtime.random.below(3); fills > 0; --fills) add(inputs, {"Fill"}, tokens);
    plan_eagerly(inputs, step);
    graph != nullptr ? graph->plan_replay(step) : plan_eagerly(script_of_model(tokens, is_prefill), step);

    Script head;
    add(head, {"GatherV3", "MatMulV2", "Cast"}, requests_);
    if (!model_.samples_greedily) add(head, {"RealDiv", "SoftmaxV2", "RealDiv"}, requests_);
    add(head, {"ArgMaxV2", "Cast"}, requests_);
    plan_eagerly(head, step);
}

void Serving::plan_eagerly(const Script& script, ModelPlace step) {
    Stream* const& main = streams.front();
    Stream* const& side = streams.size() == 1 ? main : streams[1];
    const auto make_wait = [&](Stream* const& waiting, Stream* const& awaited) {
        if (&waiting == &awaited) return;
        const auto event = std::make_shared<Gate>();
        plan(Launch{*this, awaited, {.operation = &runtime.catalog[Kind::event_record], .opens = event}});
        plan(Launch{*this, waiting, {.operation = &runtime.catalog[Kind::event_wait], .awaits = event}});
    };
    bool is_forked = false;
    for (const Kernel& kernel : script) {
        if (kernel.is_beside && !std::exchange(is_forked, true)) make_wait(side, main);
        if (kernel.task.operation->op_type.text == "MoeFinalizeRouting" && std::exchange(is_forked, false))
            make_wait(main, side);
        Task task = kernel.task;
        task.place = {step.step, task.place.layer, step.is_prefill};
        plan(Launch{*this, kernel.is_beside ? side : main, std::move(task)});
    }
}

Graph& Serving::graph_for(std::uint32_t tokens) {
    if (const auto known = graphs_.find(tokens); known != graphs_.end()) return known->second;
    std::vector<Task> tasks;
    for (const Kernel& kernel : script_of_model(tokens, false)) tasks.push_back(kernel.task);
    Graph& graph = graphs_.try_emplace(tokens, *this, tasks).first->second;
    graph.plan_build();
    return graph;
}

Serving::Script Serving::script_of_model(std::uint32_t tokens, bool is_prefill) {
    Script script;
    add(script, {"Cast", "GatherV2"}, tokens);
    for (std::int64_t layer = 0; layer < runtime.scenario.layers; ++layer) {
        const std::size_t first = script.size();
        add_norm(script, tokens, layer > 0);
        add(script, {"MatMulV2"}, tokens);
        if (model_.norms_queries_and_keys) add(script, {"RmsNorm", "RmsNorm"}, tokens);
        const bool is_prompt = is_prefill && model_.has_prefill_kernel;
        add(script, {"RotaryMul", "ScatterPaKvCache", is_prompt ? "PromptFlashAttention" : "FusedInferAttentionScore"},
            tokens);
        add(script, {"MatMulV2"}, tokens);
        if (!model_.has_fused_norms) add(script, {"Add"}, tokens);
        add_norm(script, tokens, true);
        add(script, {"MatMulV2", "SwiGlu", "MatMulV2"}, tokens);
        if (layer >= model_.dense_layers) {
            // Those three are then the shared expert.
            for (auto shared = script.end() - 3; shared != script.end(); ++shared) shared->is_beside = true;
            add(script, {"MatMulV2", "MoeGatingTopK", "MoeInitRouting", "GroupedMatmul", "SwiGlu", "GroupedMatmul"},
                tokens);
            add(script, {"MoeFinalizeRouting"}, tokens);
        }
        if (!model_.has_fused_norms) add(script, {"Add"}, tokens);
        for (std::size_t i = first; i < script.size(); ++i)
            script[i].task.place.layer = static_cast<std::uint16_t>(layer);
    }
    add_norm(script, tokens, true);
    return script;
}

void Serving::add_norm(Script& script, std::uint32_t tokens, bool adds_residual) {
    if (model_.has_fused_norms) return add(script, {adds_residual ? "AddRmsNorm" : "RmsNorm"}, tokens);
    add(script, {"Cast", "Pows", "ReduceMean", "Add", "Rsqrt", "Mul", "Cast", "Mul"}, tokens);
}

void Serving::add(Script& script, std::initializer_list<std::string_view> types, std::uint32_t rows) {
    const std::vector<Operation>& all = runtime.catalog.serving();
    for (const std::string_view type : types) {
        const auto plain =
            std::find_if(all.begin(), all.end(), [&](const auto& each) { return each.op_type.text == type; });
        const auto [found, is_new] = operations_.try_emplace({plain->op_type.text, rows}, *plain);
        Operation& operation = found->second;
        if (is_new) {
            operation.duration += operation.duration * rows / 256;
            // The first input and the outputs have a row for each token. Any other input is a weight.
            for (wire::Tensor& tensor : operation.tensors) {
                if (&tensor == operation.tensors.data() || tensor.direction != 0) tensor.shape[0] = rows;
            }
        }
        script.push_back({{&operation, Description::node}});
    }
}

}  // namespace npupipe::sim
