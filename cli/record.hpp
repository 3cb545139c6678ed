// `npupipe record`: runs a command with the collector inside it, beside a pipeline.
#pragma once

#include "run.hpp"

namespace npupipe::cli {

/// A command that fails gives its own status: as a shell would, 128 and its signal's number if one ended it.
Status record(const Config& config, const std::vector<std::string>& command, const RunFlags& flags);

}  // namespace npupipe::cli
