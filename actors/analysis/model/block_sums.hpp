// Adds up one device's labelled kernels by block, by pattern and by kind of avoidable work.
#pragma once

#include "host/analysis.hpp"
#include "model/kernel_sum.hpp"

namespace npupipe::actors {

class BlockSums {
public:
    void add(std::span<const ModelKernel> kernels);

    const KernelSum& all() const { return all_; }
    /// The kernels that only change a layout, and those that only change a type. Those of a pattern do not count.
    const KernelSum& layouts() const { return layouts_; }
    const KernelSum& casts() const { return casts_; }

    void write_blocks(core::TableBuilder& table, std::uint32_t device, const AnalysisContext& context) const;
    void write_patterns(core::TableBuilder& table, std::uint32_t device, const AnalysisContext& context) const;
    void write_avoidable_work(core::TableBuilder& table, std::uint32_t device, const AnalysisContext& context) const;

private:
    KernelSum all_;
    std::array<KernelSum, block_names.size()> blocks_;
    std::array<KernelSum, pattern_facts.size()> patterns_;
    std::array<std::int64_t, pattern_facts.size()> pattern_counts_{};
    KernelSum layouts_;
    KernelSum casts_;
};

std::string_view advice_on_layouts(const AnalysisContext& context);
inline constexpr std::string_view advice_on_casts = "Keep weights and activations in the type that their kernels use";

}  // namespace npupipe::actors
