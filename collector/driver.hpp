// libascend_hal.so: the devices, their counters and their channels.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "process/live_protocol.hpp"

namespace npupipe::collector {

class Driver {
public:
    /// Throws std::runtime_error if it is missing, or has no device.
    Driver();

    const std::vector<std::uint32_t>& devices() const { return devices_; }
    std::uint32_t platform() const { return platform_; }
    std::uint32_t version() const;
    std::optional<std::int64_t> ask(std::uint32_t device, wire::hal::Info info) const;

    /// These three return 0 or a wire::hal::status. `feed` is the SoC log, the ts track or the PMU.
    /// Each waits for the device's answer, a flush for up to 20 s. Another thread must go on reading meanwhile.
    int start(std::uint32_t device, wire::Feed feed, const wire::live::Settings& settings) const;
    int flush(std::uint32_t device, wire::Feed feed) const;
    /// What is not read within a second of the answer is lost.
    int stop(std::uint32_t device, wire::Feed feed) const;
    /// The number of bytes, or a status below 0.
    int read(std::uint32_t device, wire::Feed feed, std::span<char> into) const;

    std::size_t record_bytes(wire::Feed feed) const;

private:
    template <class Config>
    int start_with(std::uint32_t device, wire::Feed feed, std::uint32_t period, const Config& config) const;

    std::vector<std::uint32_t> devices_;
    std::uint32_t platform_ = 0;
    int (*version_)(std::int32_t* version) = nullptr;
    int (*ask_)(std::uint32_t device, std::int32_t module, std::int32_t item, std::int64_t* value) = nullptr;
    int (*list_)(std::uint32_t device, wire::hal::ChannelList* list) = nullptr;
    int (*start_)(std::uint32_t device, std::uint32_t channel, wire::hal::StartParameters* parameters) = nullptr;
    int (*read_)(std::uint32_t device, std::uint32_t channel, char* into, std::uint32_t room) = nullptr;
    int (*flush_)(std::uint32_t device, std::uint32_t channel, std::uint32_t* pending) = nullptr;
    int (*stop_)(std::uint32_t device, std::uint32_t channel) = nullptr;
};

}  // namespace npupipe::collector
