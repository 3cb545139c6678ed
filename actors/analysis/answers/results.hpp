// What the analyses leave for `findings` to put into words.
#pragma once

#include <optional>
#include <vector>

#include "answers/idle_totals.hpp"
#include "answers/operators.hpp"
#include "answers/sequences.hpp"
#include "answers/steps.hpp"

namespace npupipe::actors {

struct DeviceResults {
    std::int64_t busy_ns = 0;
    IdleTotals idle;
    std::vector<Sequences::Candidate> sequences;
    Steps::Summary steps;
    std::optional<ClockOffset> clock;
};

/// They are whole once every analysis has finished.
struct Results {
    PerDevice<DeviceResults> devices;
    std::vector<OperatorTotals> operators;  ///< by device, and then by falling total
};

}  // namespace npupipe::actors
