// Reads the output of PyPTO 3: what ran on each core, deps.json, and the names of the kernels.
#pragma once

#include <memory>
#include <vector>

#include "pypto/pypto_files.hpp"
#include "pypto/rounds.hpp"
#include "pypto/topology.hpp"

namespace npupipe::actors {

/// One launch. A task's id has a ring and a number, which stand in for the device task and the task's id.
struct SwimlaneRecords {
    const wire::CoreArch* arch = nullptr;
    std::vector<Core> cores;
    Round round;
    std::shared_ptr<const Topology> topology;  ///< or null
};

/// `topology` is a deps.json, "none" or empty. Throws std::runtime_error, naming the file, if the cores or their clock
/// are unknown, or for a cycle.
SwimlaneRecords read_swimlane_records(const PyptoFiles& files, const std::string& topology, core::Names& names,
                                      core::Account& account);

}  // namespace npupipe::actors
