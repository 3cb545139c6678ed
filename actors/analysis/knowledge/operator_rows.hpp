// The table of operator types. It has the types of Ascend's operators, and the function names of GPU kernels.
#pragma once

#include <array>

#include "knowledge/operators.hpp"

namespace npupipe::actors {

struct OperatorRow {
    /// Words with spaces between them. A type is compared in lower case, without '_' and without a version at its end,
    /// such as V2 or D. '*' stands for any letters.
    std::string_view types;
    OpRole role;
    Formula formula = Formula::none;
    Phase phase = Phase::any;
};

/// The first row that matches a type counts. Only a word without '*' has a formula, since that depends on exact inputs.
inline constexpr auto operator_rows = std::to_array<OperatorRow>({
    {"matmul batchmatmul gemm mm quantbatchmatmul quantmatmul weightquantbatchmatmul transposebatchmatmul fusedmatmul "
     "matmulallreduce matmulreducescatter allgathermatmul matmulallreduceaddrmsnorm",
     OpRole::product, Formula::product},
    {"groupedmatmul groupedmatmuladd groupedmatmulswigluquant groupedmatmulfinalizerouting", OpRole::experts,
     Formula::grouped_product},
    {"conv2d conv3d depthwiseconv2d", OpRole::convolution, Formula::convolution},
    {"conv2dbackpropinput conv3dbackpropinput depthwiseconv2dbackpropinput", OpRole::convolution,
     Formula::convolution_input_grad},
    {"conv2dbackpropfilter conv3dbackpropfilter depthwiseconv2dbackpropfilter", OpRole::convolution,
     Formula::convolution_filter_grad},
    {"flashattentionscore", OpRole::attention, Formula::attention},
    {"flashattentionscoregrad", OpRole::attention, Formula::attention_grad},
    {"fusedinferattentionscore", OpRole::attention, Formula::inference_attention},
    {"promptflashattention", OpRole::attention, Formula::inference_attention, Phase::prefill},
    {"increflashattention", OpRole::attention, Formula::inference_attention, Phase::decode},
    {"sparseflashattention kvquantsparseflashattention", OpRole::attention, Formula::sparse_attention},
    {"pagedattentionmaskndkernel", OpRole::attention, Formula::opaque, Phase::decode},
    {"mlakernel", OpRole::attention, Formula::opaque},
    {"lightningindexer lightningindexerquant quantlightningindexer", OpRole::kv_cache, Formula::indexer},
    {"mlaprolog", OpRole::product, Formula::mla_prolog},
    {"moedistributedispatch moedistributecombine", OpRole::routing, Formula::opaque},
    {"embedding", OpRole::embedding, Formula::gather},
    {"embeddingdensegrad", OpRole::embedding, Formula::scatter},
    {"gather indexselect", OpRole::gather, Formula::gather},
    {"gatherelements gathernd index", OpRole::other, Formula::gather},
    {"slice stridedslice asstrided", OpRole::slice, Formula::gather},
    {"gatherpakvcache", OpRole::kv_cache, Formula::gather},
    {"scatterpakvcache reshapeandcache reshapeandcachendkernel kvrmsnormropecache", OpRole::kv_cache, Formula::scatter},
    {"scatter scatterndupdate scatterupdate scatteradd scattersub scatterelements indexput inplaceindexadd",
     OpRole::other, Formula::scatter},
    {"viewcopy", OpRole::copy, Formula::scatter},
    {"foreachcopy", OpRole::copy},
    {"zeroslike oneslike", OpRole::fill, Formula::fill},
    {"memset", OpRole::fill, Formula::opaque},
    {"data", OpRole::other, Formula::opaque},

    // torch.compile names a kernel after all the operators near it, also those that it does not run.
    {"tritontemfused*attention*", OpRole::attention},
    {"tritontemfused*", OpRole::product},
    {"tritonpoifused*gelu* tritonpoifused*silu* tritonpoifused*relu*", OpRole::activation},
    {"tritonpoifused*embedding*", OpRole::embedding},
    {"tritonpoifused*", OpRole::other},
    {"triton*fused*layernorm* triton*fused*rmsnorm* triton*fused*rsqrt* triton*fused*mean*pow*", OpRole::norm},
    {"triton*fused*softmax*", OpRole::softmax},
    {"tritonredfused* tritonperfused*", OpRole::other},

    {"*sendrecv* hcomsend* hcomrec*", OpRole::send_receive},
    {"*reshapeandcache* *concatandcache* storekvcache* *slotmapping* *kvindices* *causalconv1d* *attentionupdate* "
     "*attn*metadata* *attention*metadata* *mergeattn*",
     OpRole::kv_cache},
    {"*attention*prefill* *prefill*attention* *promptattention* *batchprefill* *unpadflashattention* *chunkgateddelta*",
     OpRole::attention, Formula::none, Phase::prefill},
    {"*pagedattention* *attention*decode* *decode*attention* *batchdecode* *mladecode* *recurrentgateddelta*",
     OpRole::attention, Formula::none, Phase::decode},
    {"*attention* *attn* *fmha* *flashfwd* *flashbwd* *sdpa* *flashmla* *ringmla* *selectivescan* *gateddeltarule* "
     "fwdkernel fwdgroupedkernelstage* sagefwd bwdkerneldkdv bwdkerneldq",
     OpRole::attention},
    {"*groupedmatmul* *groupedgemm* *groupgemm* *matmulogs* *fusedmoe* *moe*gemm* *fmoe* dispatchffncombine "
     "dispatchgmmcombine*",
     OpRole::experts},
    {"*moe* *routing* *expert* *topkgating* *groupedtopk*", OpRole::routing},
    {"conv *conv1d* *conv2d* *conv3d* *convol* *convfwd* *convbwd* *fprop* *dgrad*implicit* *wgrad*implicit* igemm* "
     "*implicitgemm* miopen*conv* *winograd*",
     OpRole::convolution},
    {"*matmul* *gemm* *gemv* cijk* nvjet* bmm* addmm linear linear*operation wvsplitk* marlin* *mlapreprocess* "
     "*mlaprolog*",
     OpRole::product},
    {"*rotary* rope* *rope *ropekernel* *normrope* *ropegrad*", OpRole::rope},
    {"*rmsnorm* *layernorm* *groupnorm* *batchnorm* bntraining* bninfer* deepnorm* gammabetabackward* "
     "cucomputegrad* cucomputepartgrad* lnfwd* lnbwd*",
     OpRole::norm},
    {"hcom* hccl* nccl* rccl* *allreduce* *allgather* *reducescatter* *alltoall* *crossdevicereduce*",
     OpRole::communication},
    {"*swiglu* *geglu* *actandmul* *siluandmul* *silumul* *gelu* relu* *relu *leakyrelu* swishgrad silugrad "
     "silubackward* mish* ffn activationoperation launchclampscalar thresholdkernel*",
     OpRole::activation},
    {"swish silu silukernel*", OpRole::silu},
    {"*nllloss* *crossentropy* mseloss*", OpRole::loss},
    {"logsoftmax*", OpRole::other},
    {"*softmax*", OpRole::softmax},
    {"argmax argmaxops *multinomial* *topktopp* *sampling* *rejection*sample*", OpRole::sampling},
    {"*topk* *sort*", OpRole::top_k},
    {"*adam* applymomentum* applykerasmomentum applyrmsprop lamb lambapply* lambnext* lambupdate* sgd *fusedsgd* "
     "foreach* multitensorapply* *listfunctor *opscalarfunctor *listalphafunctor ternaryop*functor",
     OpRole::optimizer},
    {"*embedding*", OpRole::embedding},
    {"indexselect* vectorizedgatherkernel", OpRole::gather},

    {"cast *16copykernel* *tofloat32copykernel*", OpRole::cast},
    {"transpose transdata permute confusiontranspose batchedtranspose* nchwtonhwc* nhwctonchw*", OpRole::layout},
    {"tensormove broadcastto expand tile directcopykernel*", OpRole::copy},
    {"split splitv", OpRole::slice},
    {"fill fills fillfunctor", OpRole::fill},
    {"concat pack catarray*", OpRole::concat},
    {"add adds axpy cudafunctor*add", OpRole::add},
    {"sub subs", OpRole::sub},
    {"mul muls mulfunctor", OpRole::mul},
    {"div divs realdiv divfunctor", OpRole::div},
    {"neg negkernel*", OpRole::neg},
    {"pow pows square powtensor*", OpRole::pow},
    {"sqrt sqrtkernel*", OpRole::sqrt},
    {"rsqrt rsqrtkernel*", OpRole::rsqrt},
    {"reducemean mean meanops", OpRole::mean},
    {"reducevar reducestd* welfordops", OpRole::variance},
    {"reducesum sumfunctor", OpRole::sum},
    {"sigmoid sigmoidkernel*", OpRole::sigmoid},
    {"tanh tanhkernel*", OpRole::tanh},
    {"erf erfkernel*", OpRole::erf},
    {"cos sin coskernel* sinkernel*", OpRole::cos_sin},
    {"triu tril triutrilkernel", OpRole::triangle},
    {"select maskedfill* wherekernel* maximum*", OpRole::select},
    {"*dropout* dsa*genbitmask", OpRole::dropout},
    {"lerp*", OpRole::lerp},
    {"addcmul*", OpRole::addcmul},
    {"addcdiv*", OpRole::addcdiv},
});

/// The types that belong to a backward pass.
inline constexpr std::string_view backward_types = "*grad* *backward* *backprop* *bwd* *bprop*";

/// The computing operators that exchange data with other ranks inside their kernel. Servers on GPUs use such kernels in
/// place of NCCL's.
inline constexpr std::string_view waiting_types =
    "*moedistribute* *distributebarrier* *dispatchffncombine* *dispatchgmmcombine* *allreduce* *allgather* "
    "*reducescatter* *alltoall* *crossdevicereduce*";

}  // namespace npupipe::actors
