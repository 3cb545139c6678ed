// What the simulated PyPTO operator is like, and the options that say so.
#pragma once

#include <npupipe/options.hpp>

#include <cstdint>
#include <string>
#include <vector>

#include "wire/core_records.hpp"

namespace npupipe::sim {

struct CoreScenario {
    const wire::CoreArch* arch = &wire::dav_2201;
    std::uint32_t cube_cores = 24;
    std::int64_t tasks = 3000;  ///< in each round, hubs aside
    std::int64_t device_tasks = 2;
    std::int64_t rounds = 3;  ///< 0 for no end
    std::int64_t seed = 1;
    std::string pmu;  ///< a group's number, or empty
    bool varies_blocks = false;
    bool paced = false;
    double failed_copies = 0;
};

std::vector<const npupipe_option*> core_scenario_options();
CoreScenario read_core_scenario(const Options& options, const wire::CoreArch& arch, std::uint32_t cube_cores);
/// What is wrong with it, if anything.
std::string check_core_scenario(const CoreScenario& scenario, bool is_saved);

}  // namespace npupipe::sim
