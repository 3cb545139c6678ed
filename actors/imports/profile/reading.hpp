// Reads all the files of one profile, as far as that must be done before its first record can be sent.
#pragma once

#include <memory>

#include "forms/find.hpp"
#include "staging/staging.hpp"
#include "staging/task_stream.hpp"

namespace npupipe::imports {

/// Fills the staging, and returns the profile's tasks in order of start. The staging must outlive them.
/// It takes long for a large profile. A failure throws, with a message that names the file and the cause.
std::unique_ptr<TaskStream> read_profile(const FoundProfile& profile, Staging& staging);

/// What `Progress::bytes` will have reached when all tasks have been taken.
std::uint64_t bytes_to_read(const FoundProfile& profile);

}  // namespace npupipe::imports
