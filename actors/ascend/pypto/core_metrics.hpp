// Works out a leaf task's PMU columns: its raw counters under PyPTO's names, and then the group's formulas.
#pragma once

#include <npupipe/plugin.h>

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "decode/pmu_metrics.hpp"
#include "pypto/core_device.hpp"

namespace npupipe::actors {

class CoreMetrics {
public:
    /// `group` is a name or a number. Without one the counters are only numbered. Throws std::invalid_argument if
    /// PyPTO has no such group.
    CoreMetrics(const CoreDevice& device, std::string_view group);

    const std::vector<PmuMetrics::Header>& headers() const { return headers_; }
    /// Writes a value for each header, or NaN where it is for the other kind of core. The task must have counters.
    void compute(const npupipe_core_task& task, std::span<double> values) const;

private:
    struct Derived {
        CountedColumn column;
        wire::Cores cores;
    };

    std::uint32_t rated_mhz_;
    std::vector<PmuMetrics::Header> headers_;
    std::vector<std::size_t> raw_;  ///< the counters that have a column
    std::vector<Derived> derived_;
};

}  // namespace npupipe::actors
