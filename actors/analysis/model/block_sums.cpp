#include "model/block_sums.hpp"

#include <algorithm>
#include <numeric>

namespace npupipe::actors {
namespace {

/// The places of the sums that have a kept kernel, by falling time.
std::vector<std::size_t> ranked_sums(std::span<const KernelSum> sums) {
    std::vector<std::size_t> order(sums.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](std::size_t i) { return !sums[i].is_kept; });
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return sums[a].ns > sums[b].ns; });
    return order;
}

}  // namespace

std::string_view advice_on_layouts(const AnalysisContext& context) {
    return context.has(NPUPIPE_CAPTURE_GPU)
               ? "Keep tensors in the layout that their kernels use, such as channels_last for convolutions"
               : "Keep tensors in the layout that their kernels use, and convert weights once, with "
                 "torch_npu.npu_format_cast";
}

void BlockSums::add(std::span<const ModelKernel> kernels) {
    for (const ModelKernel& kernel : kernels) {
        if (!kernel.is_inside()) continue;
        all_.add(kernel);
        blocks_[static_cast<std::size_t>(kernel.label.block)].add(kernel);
        if (kernel.label.pattern != Pattern::none) {
            patterns_[static_cast<std::size_t>(kernel.label.pattern)].add(kernel);
            pattern_counts_[static_cast<std::size_t>(kernel.label.pattern)] += kernel.label.starts_pattern ? 1 : 0;
        } else if (kernel.role() == OpRole::layout) {
            layouts_.add(kernel);
        } else if (kernel.role() == OpRole::cast) {
            casts_.add(kernel);
        }
    }
}

void BlockSums::write_blocks(core::TableBuilder& table, std::uint32_t device, const AnalysisContext& context) const {
    for (const std::size_t i : ranked_sums(blocks_)) {
        const KernelSum& sum = blocks_[i];
        table.add_row({cell::integer(device), cell::text(context.names.intern(block_names[i])),
                       cell::integer(sum.kernels), cell::duration(sum.ns), cell::real(sum.percent_of(all_))});
    }
}

void BlockSums::write_patterns(core::TableBuilder& table, std::uint32_t device, const AnalysisContext& context) const {
    for (const std::size_t i : ranked_sums(patterns_)) {
        if (is_repeated_work(static_cast<Pattern>(i))) continue;
        const PatternFacts& facts = pattern_facts[i];
        const std::string_view call = context.has(NPUPIPE_CAPTURE_GPU) ? facts.replacement_on_gpu : facts.replacement;
        table.add_row({cell::integer(device), cell::text(context.names.intern(facts.name)),
                       cell::integer(pattern_counts_[i]), cell::integer(patterns_[i].kernels),
                       cell::duration(patterns_[i].ns), cell::text(context.names.intern(call))});
    }
}

void BlockSums::write_avoidable_work(core::TableBuilder& table, std::uint32_t device,
                                     const AnalysisContext& context) const {
    std::vector<KernelSum> sums{layouts_, casts_};
    std::vector<PatternFacts> words{{"layout", advice_on_layouts(context), {}}, {"cast", advice_on_casts, {}}};
    for (std::size_t i = 0; i < patterns_.size(); ++i) {
        if (!is_repeated_work(static_cast<Pattern>(i))) continue;
        sums.push_back(patterns_[i]);
        words.push_back(pattern_facts[i]);
    }
    for (const std::size_t i : ranked_sums(sums)) {
        table.add_row({cell::integer(device), cell::text(context.names.intern(words[i].name)),
                       cell::integer(sums[i].kernels), cell::duration(sums[i].ns), cell::real(sums[i].percent_of(all_)),
                       cell::text(context.names.intern(words[i].replacement))});
    }
}

}  // namespace npupipe::actors
