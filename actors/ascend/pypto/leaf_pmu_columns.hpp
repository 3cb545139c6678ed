// Gives PyPTO's leaf tasks their PMU columns and values.
#pragma once

#include <map>

#include "decode/pmu_columns.hpp"
#include "pypto/core_metrics.hpp"

namespace npupipe::actors {

class LeafPmuColumns {
public:
    /// PyPTO's records never name their group. `choice` is the user's, or empty for that in the environment.
    LeafPmuColumns(std::string choice, core::Names& names, core::Account& account)
        : choice_{std::move(choice)}, names_{names}, account_{account} {}

    bool empty() const { return metrics_.empty(); }

    void add_device(const CoreDevice& device);
    /// The leaf tasks of one batch are all of one device.
    void add_values(core::Batch& tasks) const;

private:
    std::string choice_;
    core::Names& names_;
    core::Account& account_;
    std::map<std::uint32_t, CoreMetrics> metrics_;  ///< by device
};

}  // namespace npupipe::actors
