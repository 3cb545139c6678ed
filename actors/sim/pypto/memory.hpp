// Simulated device memory. It holds only the pages that were written, and knows what is allocated.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>

#include "process/device_memory.hpp"

namespace npupipe::sim {

/// Any thread may use it. An access is atomic only within a cache line, so that a longer one can be torn.
/// Each function returns false if it reaches outside an allocation.
class Memory {
public:
    wire::DeviceAddress allocate(std::size_t size);
    bool free(wire::DeviceAddress address);
    std::size_t allocation_count() const;

    bool set_zero(wire::DeviceAddress address, std::size_t size);
    bool write(wire::DeviceAddress to, wire::Bytes from);
    bool read(std::span<std::byte> to, wire::DeviceAddress from) const;

private:
    static constexpr std::size_t line_bytes = 64;
    static constexpr std::size_t page_bytes = 4096;
    /// What new memory holds: anything but zeros.
    static constexpr std::byte garbage{0xA5};

    struct Allocation {
        std::size_t size;
        std::byte fill = garbage;  ///< of the pages that were never written
    };

    const Allocation* find(wire::DeviceAddress address, std::size_t size) const;

    mutable std::mutex mutex_;
    wire::DeviceAddress next_ = 0x1240'0000'0000;
    std::map<wire::DeviceAddress, Allocation> allocations_;
    std::map<wire::DeviceAddress, std::array<std::byte, page_bytes>> pages_;
};

}  // namespace npupipe::sim
