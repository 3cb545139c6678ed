#include "sim.hpp"

#include <fmt/core.h>

#include "terminal.hpp"

namespace npupipe::cli {

Status simulate(const SimArguments& arguments, const RunFlags& flags) {
    Settings settings = arguments.options.settings();
    settings.emplace_back("save", arguments.output);
    Config config;
    require_valid(config.add_source("sim", "device_sim", settings), arguments.options);

    const Status status = run(config, flags);
    if (status != Status::failed) {
        print_result(fmt::format("Wrote a simulated PROF_* capture and its truth.csv into {}\n",
                                 text::make_printable(arguments.output.string())));
    }
    return status;
}

}  // namespace npupipe::cli
