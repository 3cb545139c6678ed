// The tables operators, operator_types and operator_shapes.
#pragma once

#include <span>

#include "answers/operators.hpp"

namespace npupipe::actors {

/// Nothing unless the capture counted the pipes, and the operator ran on the cores.
std::optional<Verdict> verdict_of(const OperatorTotals& totals, const PipeCounters& counters);

/// `device_totals` has every operator, for the shares.
core::TableBuilder operator_table(core::Names& names, Operators::By by, std::span<const OperatorTotals> rows,
                                  std::span<const OperatorTotals> device_totals, const PipeCounters& counters);

}  // namespace npupipe::actors
