// The runtime keeps captured graphs in a context, and a start or stop command reaches only those of its own thread's.
#pragma once

#include <cstdint>

namespace npupipe::collector {

/// Makes a device's default context that of the calling thread, if the device has one. It takes no reference to the
/// device. While another thread is setting the device, it waits for that thread.
void enter_default_context(std::uint32_t device) noexcept;

}  // namespace npupipe::collector
