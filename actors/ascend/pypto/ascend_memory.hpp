// Device memory through the Ascend runtime, which is loaded when it is first needed.
#pragma once

#include <memory>
#include <string>

#include "process/device_memory.hpp"
#include "wire/core_records.hpp"

namespace npupipe::actors {

/// Works in the calling thread's current context, from whichever thread it is used later. An empty `library` stands
/// for the toolkit's libascendcl.so. Throws std::runtime_error with the cause and the fix.
std::unique_ptr<wire::OperatorDevice> open_ascend_memory(const std::string& library, wire::DeviceAddress handshake,
                                                         wire::DeviceAddress thread_stages);

/// That of the chip that the runtime names. Throws std::runtime_error if it names none that is known.
const wire::CoreArch& arch_of_runtime(const std::string& library);

}  // namespace npupipe::actors
