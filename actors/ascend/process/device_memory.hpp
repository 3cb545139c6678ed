// A device's memory, as the host reaches it: through the Ascend runtime, or the simulator.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>

#include "wire/bytes.hpp"

namespace npupipe::wire {

using DeviceAddress = std::uint64_t;

/// Each function returns 0, or the runtime's error code. Calls do not overlap, but may come from different threads.
class DeviceMemoryAccess {
public:
    DeviceMemoryAccess() = default;
    DeviceMemoryAccess(const DeviceMemoryAccess&) = delete;
    DeviceMemoryAccess& operator=(const DeviceMemoryAccess&) = delete;
    virtual ~DeviceMemoryAccess() = default;

    [[nodiscard]] virtual int allocate(std::size_t size, DeviceAddress& address) = 0;
    [[nodiscard]] virtual int set_zero(DeviceAddress address, std::size_t size) = 0;
    [[nodiscard]] virtual int copy_to_device(DeviceAddress to, Bytes from) = 0;
    /// Cores may be writing meanwhile, so that the copy can hold parts of different moments.
    [[nodiscard]] virtual int copy_to_host(std::span<std::byte> to, DeviceAddress from) = 0;
    [[nodiscard]] virtual int free(DeviceAddress address) = 0;
    /// Waits for the launches that are under way, which may still write to a buffer that was withdrawn.
    [[nodiscard]] virtual int wait_for_launches(std::chrono::milliseconds timeout) = 0;
};

}  // namespace npupipe::wire
