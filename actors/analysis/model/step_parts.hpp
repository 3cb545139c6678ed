// The time of a step, or of all the steps of a kind, by layer and block and by block and operator.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "host/analysis.hpp"
#include "model/kernel_sum.hpp"

namespace npupipe::actors {

class StepParts {
public:
    /// Of each sort. Further ones are not counted.
    static constexpr std::size_t max_parts = 1 << 13;
    static constexpr std::size_t listed_operators = 20;

    void add(const ModelKernel& kernel);
    /// It leaves `other` empty.
    void take(StepParts& other);
    void clear();

    /// `lead` are the first cells of each row, and the figures are divided by `steps`.
    void write_layers(core::TableBuilder& table, std::span<const npupipe_cell, 2> lead, std::int64_t steps,
                      core::Names& names) const;
    void write_operators(core::TableBuilder& table, std::span<const npupipe_cell, 2> lead, std::int64_t steps,
                         core::Names& names) const;

private:
    using Blocks = std::array<KernelSum, block_names.size()>;
    struct Operator {
        core::Name name;
        Block block;
        KernelSum sum;
    };

    Blocks* blocks_of(std::uint32_t place);

    /// A place is a layer's kind and number, or 0 outside the layers.
    boost::unordered_flat_map<std::uint32_t, Blocks> by_place_;
    std::uint32_t latest_place_ = 0;
    Blocks* latest_ = nullptr;
    boost::unordered_flat_map<std::uint64_t, Operator> operators_;
};

}  // namespace npupipe::actors
