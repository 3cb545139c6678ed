// What the analyses leave for `findings` to put into words.
#pragma once

#include <optional>
#include <vector>

#include "answers/idle_totals.hpp"
#include "answers/operators.hpp"
#include "answers/sequences.hpp"
#include "record/table_records.hpp"

namespace npupipe::actors {

struct DeviceResults {
    std::int64_t busy_ns = 0;
    std::int64_t operators_ns = 0;  ///< of all of them, also those that a filter passed over
    IdleTotals idle;
    std::vector<Sequences::Candidate> sequences;
    std::optional<ClockOffset> clock;
};

/// They are whole once every analysis has finished.
struct Results {
    PerDevice<DeviceResults> devices;
    RankedOperators operators;  ///< by name
    RankedOperators operator_types;
};

}  // namespace npupipe::actors
