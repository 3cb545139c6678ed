// The rules of advice, most of which are those of msprof-analyze's advisor. docs/advice.md explains each one.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>

namespace npupipe::actors {

/// What a rule looks at, and so how its cost is measured.
enum class Sign : std::uint8_t {
    // The cost is idle time of the device.
    in_api_call,         ///< a launch was late while its thread was in an API call whose name has one of the words
    after_api_call,      ///< a launch was late after such a call had blocked the host
    in_framework,        ///< a launch was late inside an operator, range or function whose name has one of the words
    garbage_collection,  ///< a launch was late while Python collected garbage
    // The cost is time of kernels.
    on_ai_cpu,  ///< the limit is for the longest call, in ns
    misfit_matrix,
    misfit_attention,
    // The cost is time of communication.
    small_copy,  ///< the limit is in bytes, like the next two
    small_rdma,
    unaligned_copy,
    slow_rdma,       ///< the limit is in ns
    contended_copy,  ///< the limit is the least size that is judged, in bytes
};

struct AdviceRule {
    std::string_view kind;
    Sign sign;
    std::string_view words;  ///< with spaces in between
    std::int64_t limit;
    /// `{time}` is the cost, `{subject}` is what has most of it, and `{count}` counts the `noun`.
    std::string_view finding;
    std::string_view noun;
    std::string_view advice;
};

inline constexpr auto advice_rules = std::to_array<AdviceRule>({
    {"compilation", Sign::in_api_call, "Compile", 0,
     "The device was idle for {time} while the host compiled or looked up operators at run time, in {subject}.", "gap",
     "With torch_npu, use the prebuilt operators: call torch_npu.npu.set_compile_mode(jit_compile=False), and set "
     "torch_npu.npu.config.allow_internal_format = False."},
    {"allocation", Sign::in_api_call, "Malloc Free", 0,
     "The device was idle for {time} while the host allocated or freed memory, above all in {subject}.", "gap",
     "Warm up before you profile. In PyTorch, remove calls of empty_cache(), and try the allocator's setting "
     "expandable_segments:True."},
    {"synchronisation", Sign::after_api_call, "Synchronize", 0,
     "The device was idle for {time}, in {count}, because the host had waited for it in {subject} and had queued no "
     "more work.",
     "gap",
     "Read results, as .item() or print() does, less often or later. Make sure that ASCEND_LAUNCH_BLOCKING is not "
     "set."},
    {"data_loader", Sign::in_framework, "DataLoader data/dataloader.py", 0,
     "The device was idle for {time} while the host waited for the data loader.", "gap",
     "Give the DataLoader more workers (num_workers), set pin_memory=True, and check the speed of the disk."},
    {"garbage_collection", Sign::garbage_collection, "", 0,
     "The device was idle for {time}, in {count}, while Python collected garbage.", "gap",
     "Call gc.freeze() after the warm-up, or raise the limits with gc.set_threshold(). With several ranks, call "
     "gc.disable() and collect on all ranks at the same step."},
    {"sync_batch_norm", Sign::in_framework, "SyncBatchNorm", 0,
     "The device was idle for {time} while the host ran SyncBatchNorm.", "gap",
     "Use the plain BatchNorm if each rank's batch is large enough."},
    {"optimizer_launches", Sign::in_framework,
     "Optimizer.step#SGD. Optimizer.step#Adam. Optimizer.step#AdamW. Optimizer.step#Adadelta. Optimizer.step#RMSprop. "
     "Optimizer.step#Lamb.",
     0, "The device was idle for {time} while the host launched the optimizer's kernels.", "gap",
     "Use a fused optimizer, which launches fewer kernels. With torch_npu, those are NpuFusedAdamW, NpuFusedSGD and "
     "others in torch_npu.optim."},

    {"ai_cpu", Sign::on_ai_cpu, "", 20'000,
     "Operators on the AI CPU take {time} in which nothing else runs, in {count}. The largest is {subject}.", "call",
     "The AI CPU is much slower than the AI cores. Try a data type or an operator that the cores support."},
    {"unaligned_matrix", Sign::misfit_matrix, "", 0,
     "Matrix products whose inner axis is not a multiple of 256 cost up to {time}, in {count}. The largest is "
     "{subject}.",
     "call", "Pad that axis to a multiple of 256, or store the weight in the format FRACTAL_NZ."},
    {"unaligned_attention", Sign::misfit_attention, "", 0,
     "Attention whose head size or sequence is not a multiple of 128 costs up to {time}, in {count}. The largest is "
     "{subject}.",
     "call", "Pad the sequence, or the head size, to a multiple of 128."},

    {"small_packets", Sign::small_copy, "", 16'000'000,
     "Transfers of under 16 MB do not reach their link's best rate. That costs {time} over {count}, above all in "
     "{subject}.",
     "transfer", "Send fewer and larger messages: use larger gradient buckets, or accumulate gradients."},
    {"small_rdma_packets", Sign::small_rdma, "", 1'000'000,
     "RDMA transfers of under 1 MB do not reach their link's best rate. That costs {time} over {count}, above all in "
     "{subject}.",
     "transfer", "Send fewer and larger messages: use larger gradient buckets, or accumulate gradients."},
    {"unaligned_transfers", Sign::unaligned_copy, "", 512,
     "Transfers whose size is not a multiple of 512 bytes do not reach their link's best rate. That costs {time} over "
     "{count}, above all in {subject}.",
     "transfer", "Pad the tensors, so that each rank's part is a multiple of 512 bytes."},
    {"retransmission", Sign::slow_rdma, "", 4'000'000'000,
     "RDMA transfers of over 4 s cost {time} over {count}, above all in {subject}. They were probably sent again.",
     "transfer", "Check the switches and the network cards for lost packets."},
    {"contention", Sign::contended_copy, "", 1'000'000,
     "Transfers that run while kernels compute do not reach their link's best rate. That costs {time} over {count}, "
     "above all in {subject}.",
     "transfer",
     "Transfers and kernels share the memory. Measure a step without the overlap, to see whether the overlap still "
     "gains time."},
});

/// What each rule costs each device. The analyses that find the signs leave it in the context.
class RuleCosts {
public:
    struct Cost {
        std::int64_t count = 0;
        std::int64_t ns = 0;
    };
    /// A device, the rule's place in `advice_rules`, and the subject.
    using Key = std::tuple<std::uint32_t, std::size_t, std::string>;

    void add(std::uint32_t device, std::size_t rule, std::string_view subject, Cost more);
    const std::map<Key, Cost>& all() const { return costs_; }

private:
    std::map<Key, Cost> costs_;
};

/// A bit for each rule that has this sign and one of whose words is in the name.
std::uint32_t rules_that_match(Sign sign, std::string_view name);
static_assert(advice_rules.size() <= 32);

/// The place of the first rule with this sign.
constexpr std::size_t rule_with(Sign sign) {
    std::size_t place = 0;
    while (advice_rules.at(place).sign != sign) ++place;
    return place;
}

}  // namespace npupipe::actors
