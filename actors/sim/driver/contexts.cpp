#include "contexts.hpp"

#include <array>
#include <atomic>
#include <thread>

namespace npupipe::test::contexts {
namespace {

constexpr std::int32_t device_count = 16;

/// A context's handle is the address of its state.
std::array<std::atomic<State>, device_count> states;
thread_local void* current = nullptr;

/// As ASCEND_RT_VISIBLE_DEVICES may, it numbers the devices in another order for the runtime's callers.
std::int32_t renumbered(std::int32_t device) { return device_count - 1 - device; }

}  // namespace

void set_state(std::uint32_t device, State state) { states.at(device) = state; }

bool is_current(std::uint32_t device) { return current == &states.at(device); }

// NOLINTBEGIN(readability-identifier-naming): the vendor's names
extern "C" {

NPUPIPE_EXPORT std::int32_t rtGetUserDevIdByLogicDevId(std::int32_t device, std::int32_t* user_id) {
    *user_id = renumbered(device);
    return 0;
}

NPUPIPE_EXPORT std::int32_t rtGetPriCtxByDeviceId(std::int32_t user_id, void** context) {
    std::atomic<State>& state = states.at(renumbered(user_id));
    while (state == State::being_made) std::this_thread::yield();
    *context = state == State::ready ? &state : nullptr;
    return 0;
}

NPUPIPE_EXPORT std::int32_t rtCtxSetCurrent(void* context) {
    current = context;
    return 0;
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace npupipe::test::contexts
