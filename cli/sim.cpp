#include "sim.hpp"

#include <fmt/core.h>

#include "open_files.hpp"
#include "terminal.hpp"

namespace npupipe::cli {

namespace {

/// The same flags, as options of `core_perf`.
OptionFlags for_cores(const OptionFlags& given) {
    OptionFlags flags{given.component};
    for (const auto& [name, value] : given.values) {
        if (name == "scenario")
            throw UsageError{"--pypto takes no --scenario; for more options, see `npupipe list core_perf`"};
        if (name.find("rank") != std::string::npos) throw UsageError{"--pypto takes no " + flag_of(name)};
        if (name != "chip") {
            flags.values["sim." + name] = value;
        } else if (value == "910B" || value == "950") {
            flags.values["arch"] = value == "950" ? "DAV_3510" : "DAV_2201";
        } else {
            throw UsageError{"--chip: PyPTO runs on 910B and 950"};
        }
    }
    return flags;
}

}  // namespace

Status simulate(const SimArguments& arguments, const RunFlags& flags) {
    const OptionFlags options = arguments.pypto ? for_cores(arguments.options) : arguments.options;
    Settings settings = options.settings();
    settings.emplace_back(arguments.pypto ? "sim.save" : "save", arguments.output);
    if (arguments.pypto) settings.emplace_back("memory", "simulator");
    Config config;
    require_valid(config.add_source("sim", arguments.pypto ? "core_perf" : "device_sim", settings), {options});

    allow_many_files();
    const Status status = run(config, flags);
    if (status != Status::failed) {
        const bool is_job = std::filesystem::exists(arguments.output / "ranks_truth.csv");
        print_result(fmt::format("Wrote a simulated {} into {}\n",
                                 arguments.pypto ? "operator's files and its truth.csv"
                                 : is_job        ? "job, a PROF_* capture for each rank, and its ranks_truth.csv"
                                                 : "PROF_* capture and its truth.csv",
                                 text::make_printable(arguments.output.string())));
    }
    return status;
}

}  // namespace npupipe::cli
