// A simulated job of many ranks: one process each, on hosts whose clocks differ.
#pragma once

#include <string>

#include "sim/scenario.hpp"

namespace npupipe::sim {

/// The scenario of one rank's own process.
Scenario scenario_of_rank(const Scenario& job, std::int64_t rank);

/// The text of ranks_truth.csv: each rank's clock offset from rank 0's, and why it is slow.
std::string ranks_truth(const Scenario& job);

}  // namespace npupipe::sim
