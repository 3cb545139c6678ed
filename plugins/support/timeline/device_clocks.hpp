// Remembers the clock offsets that tasks carried, for times on a device that come without one.
#pragma once

#include <npupipe/records.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace npupipe::timeline {

class DeviceClocks {
public:
    /// Of each device. They are spread evenly over the run, however long it is.
    static constexpr std::size_t max_readings = 1 << 12;

    void observe(Task task);
    /// That of the latest reading up to a time on the device's clock, or of the first; 0 if there is none.
    std::int64_t offset_at(std::uint32_t device, std::int64_t time_ns) const;

private:
    struct Reading {
        std::int64_t time_ns;
        std::int64_t offset_ns;
    };
    struct History {
        std::vector<Reading> readings;
        std::int64_t least_gap_ns = 1;
    };

    std::map<std::uint32_t, History> devices_;
};

}  // namespace npupipe::timeline
