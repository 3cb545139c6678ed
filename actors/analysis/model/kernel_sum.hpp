// The count and the time of some kernels.
#pragma once

#include "model/kernel.hpp"
#include "support/saturated_sum.hpp"

namespace npupipe::actors {

struct KernelSum {
    std::int64_t kernels = 0;
    std::int64_t ns = 0;
    bool is_kept = false;  ///< a filter keeps one of them

    void add(const ModelKernel& kernel) { add(KernelSum{1, kernel.duration_ns, kernel.is_kept()}); }
    void add(const KernelSum& other) {
        kernels += other.kernels;
        ns = saturated_sum(ns, other.ns);
        is_kept |= other.is_kept;
    }
    double percent_of(const KernelSum& whole) const {
        return whole.ns == 0 ? 0 : 100 * static_cast<double>(ns) / static_cast<double>(whole.ns);
    }
};

}  // namespace npupipe::actors
