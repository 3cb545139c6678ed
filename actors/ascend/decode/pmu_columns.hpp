// Gives a capture its PMU columns, and its tasks their values.
#pragma once

#include "decode/pmu_metrics.hpp"
#include "decode/records.hpp"
#include "ledger/account.hpp"

namespace npupipe::actors {

std::vector<npupipe_metric> metric_columns(const std::vector<PmuMetrics::Header>& headers, core::Names& names);

class PmuColumns {
public:
    /// The capture must have counters. `choice` is the user's PMU group, or empty. Throws if the capture did not count
    /// the events of that group.
    PmuColumns(const CaptureInfo& capture, const std::string& choice, core::Account& account);

    /// Takes the batch with the capture record.
    void add_columns(core::Batch& batch, core::Names& names) const;
    void add_values(core::Batch& tasks) const;

private:
    const CaptureInfo& capture_;
    core::Account& account_;
    PmuSetup setup_;
    PmuMetrics metrics_;
};

}  // namespace npupipe::actors
