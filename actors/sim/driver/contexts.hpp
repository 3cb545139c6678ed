// The simulated libruntime.so, as far as a tool uses it: the devices' default contexts.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>

namespace npupipe::test::contexts {

enum class State : std::uint8_t { absent, being_made, ready };

NPUPIPE_EXPORT void set_state(std::uint32_t device, State state);
/// Whether the device's context is that of the calling thread.
NPUPIPE_EXPORT bool is_current(std::uint32_t device);

}  // namespace npupipe::test::contexts
