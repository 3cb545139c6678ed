#include "sim/pypto/scenario.hpp"

#include <stdexcept>

#include "wire/pmu_groups.hpp"

namespace npupipe::sim {
namespace {

constexpr auto tasks = Option{"sim.tasks", 3000, "Leaf tasks in each round"}.between(1, 10'000'000);
constexpr auto device_tasks =
    Option{"sim.device_tasks", 2, "How many batches (device tasks) the leaf tasks of a round come in"}.between(1, 200);
constexpr auto rounds = Option{"sim.rounds", 3, "Launches of the operator; 0 runs until stopped"}.between(0, 1'000'000);
constexpr auto seed = Option{"sim.seed", 1, "The same seed gives the same tasks"}.between(0, INT64_MAX);
constexpr Option pmu{"sim.pmu", "none",
                     "The PMU group of the counters in the saved aicpu.data, by name or number, or none"};
constexpr Option varies_blocks{"sim.vary_blocks", false, "Use another number of cores in each round"};
constexpr Option paced{"sim.paced", false, "Run in real time, not as fast as possible"};
constexpr auto failed_copies =
    Option{"sim.failed_copies", 0.0, "The share of copies from the buffers that fail"}.between(0, 1);

}  // namespace

std::vector<const npupipe_option*> core_scenario_options() {
    return {tasks.raw(), device_tasks.raw(),  rounds.raw(), seed.raw(),
            pmu.raw(),   varies_blocks.raw(), paced.raw(),  failed_copies.raw()};
}

CoreScenario read_core_scenario(const Options& options, const wire::CoreArch& arch, std::uint32_t cube_cores) {
    return {
        .arch = &arch,
        .cube_cores = cube_cores,
        .tasks = options[tasks],
        .device_tasks = std::min(options[device_tasks], options[tasks]),
        .rounds = options[rounds],
        .seed = options[seed],
        .pmu = std::string{options[pmu] == "none" ? "" : options[pmu]},
        .varies_blocks = options[varies_blocks],
        .paced = options[paced],
        .failed_copies = options[failed_copies],
    };
}

std::string check_core_scenario(const CoreScenario& scenario, bool is_saved) {
    if (is_saved && scenario.rounds == 0) return "a run without end cannot be saved; set sim.rounds";
    if (is_saved && scenario.varies_blocks) return "PyPTO's files cannot hold rounds of different block counts";
    if (!is_saved && !scenario.pmu.empty())
        return "counters go to aicpu.data, not to the buffers; set sim.save, and read that with `pypto`";
    try {
        if (!scenario.pmu.empty()) wire::choose_core_group(scenario.arch->family, scenario.pmu);
    } catch (const std::invalid_argument& error) {
        return std::string{"sim.pmu: "} + error.what();
    }
    return "";
}

}  // namespace npupipe::sim
