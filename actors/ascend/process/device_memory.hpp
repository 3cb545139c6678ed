// A device and its memory, as the host reaches them: through the Ascend runtime, or the simulator.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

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

/// The device that a PyPTO operator runs on.
class OperatorDevice : public DeviceMemoryAccess {
public:
    virtual DeviceAddress handshake() const = 0;
    /// Where the AI CPU threads' stage times are; 0 if they are not wanted.
    virtual DeviceAddress thread_stages() const = 0;

    // The rest is for a device that launches the operator by itself. On a real one, the application does that.

    virtual void start() {}
    /// Returns once the launch under way has ended. No other begins.
    virtual void wind_down() {}
    virtual bool has_ended() const { return false; }
    /// The text of the operator's dyn_topo.txt; empty if the device does not know it.
    virtual std::string topology() const { return {}; }
};

}  // namespace npupipe::wire
