// `npupipe export`: the standard pipeline, for each capture or PyPTO output in a folder, or for a GE dump.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "run.hpp"

namespace npupipe::cli {

struct ExportArguments {
    std::filesystem::path input;
    std::filesystem::path output;
    std::vector<std::string> formats{"csv"};
    OptionFlags filter{"transforms.filter"};  ///< none for no filter
    OptionFlags cores{"sources.cores"};
    std::string pmu;
    std::vector<std::string> plugins;
    unsigned memory_mib = 2048;
    bool torch = false;
    bool print_config = false;
};

/// The standard pipeline's first half, which ends in the component "ops".
Config decoding(Config plugins, const std::filesystem::path& capture, const Settings& pmu = {});

/// `plugins` is an empty pipeline, but for the plugins that the formats need.
Status export_input(const ExportArguments& arguments, const Config& plugins, const RunFlags& flags);

}  // namespace npupipe::cli
