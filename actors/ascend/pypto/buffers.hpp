// The life of the per-core buffers on a device: allocated, published to the cores, cleared, withdrawn and freed.
#pragma once

#include <cstdint>
#include <vector>

#include "ledger/account.hpp"
#include "process/device_memory.hpp"

namespace npupipe::actors {

class CoreBuffers {
public:
    /// Makes one for each cube core, each vector core and the AI CPU, in that order, and publishes them in the
    /// handshake area. Throws std::runtime_error with the step that failed, having undone the others.
    CoreBuffers(wire::DeviceMemoryAccess& memory, wire::DeviceAddress handshake, std::uint32_t cube_cores,
                core::Account& account);
    CoreBuffers(const CoreBuffers&) = delete;
    CoreBuffers& operator=(const CoreBuffers&) = delete;
    ~CoreBuffers() { release(); }

    const std::vector<wire::DeviceAddress>& addresses() const { return addresses_; }

    /// Gives the cores back the addresses that they had, and waits for the launch that may still use ours.
    void withdraw();
    /// Withdraws and frees them. Buffers that a core may still write to are left allocated, and counted.
    void release();

private:
    void add_buffer();
    void publish(std::size_t core);

    wire::DeviceMemoryAccess& memory_;
    wire::DeviceAddress handshake_;
    core::Account& account_;
    std::vector<wire::DeviceAddress> addresses_;
    std::vector<wire::DeviceAddress> displaced_;  ///< what each slot held before, for those that are published
    bool may_be_in_use_ = false;
};

}  // namespace npupipe::actors
