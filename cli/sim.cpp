#include "sim.hpp"

#include <fmt/core.h>

#include "terminal.hpp"

namespace npupipe::cli {

Status simulate(const SimArguments& arguments, const RunFlags& flags) {
    Settings settings{{"save", arguments.output}};
    for (const auto& [name, value] : arguments.options) settings.emplace_back(name, value);
    Config config;
    config.add_source("sim", "device_sim", settings);

    // The user wrote flags, not a pipeline.
    std::vector<Problem> problems = config.validate();
    for (Problem& problem : problems) {
        const std::string option = problem.path.substr(problem.path.rfind('.') + 1);
        if (problem.file.empty()) problem.path = arguments.options.contains(option) ? "--" + option : "";
    }
    if (!problems.empty()) throw ConfigError{std::move(problems)};

    const Status status = run(config, flags);
    if (status != Status::failed) {
        print_result(fmt::format("Wrote a simulated PROF_* capture and its truth.csv into {}\n",
                                 printable(arguments.output.string())));
    }
    return status;
}

}  // namespace npupipe::cli
