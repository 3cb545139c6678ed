// The collector library, as it lies beside this one.
#pragma once

#include <filesystem>

#include "process/local_socket.hpp"

namespace npupipe::actors {

/// The folder of the library or program that this code is in.
const std::filesystem::path& library_folder();

/// Loads the collector into this process, unless it is there, and returns a socket to it. Throws std::runtime_error.
wire::LocalSocket attach_own_collector();

}  // namespace npupipe::actors
