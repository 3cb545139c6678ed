// The commands and their flags.
#pragma once

#include "status.hpp"

namespace npupipe::cli {

/// Carries out the command that the program's arguments name. Throws UsageError if they name none.
Status execute_command_line(int argc, char** argv);

}  // namespace npupipe::cli
