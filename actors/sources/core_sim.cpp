#include "sources/core_sim.hpp"

#include "sim/pypto/device.hpp"
#include "sim/pypto/output_folder.hpp"

namespace npupipe::actors {

std::vector<const npupipe_option*> core_sim_options() { return sim::core_scenario_options(); }

std::string check_core_sim(const Options& options, const wire::CoreArch& arch, std::uint32_t cube_cores) {
    return sim::check_core_scenario(sim::read_core_scenario(options, arch, cube_cores),
                                    !options[core_sim_save].empty());
}

std::unique_ptr<wire::OperatorDevice> open_core_sim(const Options& options, const wire::CoreArch& arch,
                                                    std::uint32_t cube_cores, bool is_read) {
    const sim::CoreScenario scenario = sim::read_core_scenario(options, arch, cube_cores);
    if (!options[core_sim_save].empty()) sim::write_pypto_folder(options[core_sim_save], scenario);
    return is_read ? std::make_unique<sim::CoreDevice>(scenario) : nullptr;
}

}  // namespace npupipe::actors
