// What signals do to the program.
#pragma once

namespace npupipe::cli {

/// Makes a write to a closed pipe, or past the limit on file size, an error that is reported instead of a silent death.
void survive_failed_writes();

/// From now on the first SIGINT or SIGTERM only sets `stop_requested`. The second ends the process.
void catch_stop_signals();
bool stop_requested();

}  // namespace npupipe::cli
