// The callbacks through which the application's threads report. Each copies its record into the queue, and returns 0.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "process/vendor_library.hpp"
#include "queue.hpp"

namespace npupipe::collector {

/// What an entry of the queue is.
enum class Report : std::uint8_t { api = 1, compact, additional, text, type_name };

struct Reports {
    static constexpr std::uint32_t aging_bit = 0x100;
    static constexpr std::uint32_t tag(Report what, bool aging) {
        return static_cast<std::uint32_t>(what) | (aging ? aging_bit : 0U);
    }

    /// A type's name follows.
    struct TypeKey {
        std::uint32_t level;
        std::uint32_t type;
    };

    Queue<16 << 20> queue;
    std::atomic<bool> takes_records = false;  ///< CANN 8.5 does not let a callback be cleared
    std::atomic<std::uint64_t> dropped = 0;
    std::atomic<bool> has_dropped_compact = false;  ///< so perhaps a task's track
};

/// The callbacks take no context, so there is one for the process.
Reports& reports();

/// libprofapi.so. It throws std::runtime_error if that is missing.
class HostLibrary {
public:
    HostLibrary();

    using DeviceCallback = std::int32_t (*)(const void* state, std::uint32_t size);

    /// Registers the callbacks for names and for devices. Earlier names are not repeated, so this is for the library's
    /// load. From CANN 9.0.0 on, `on_change` is called at once for each device that has been set. CANN 8.5 serves
    /// either a tool or its own profiler, for the life of the process. `may_take_over` allows that. Throws
    /// std::runtime_error, with the release that is needed, if it cannot collect.
    void subscribe(DeviceCallback on_change, bool may_take_over) const;
    /// While they are diverted, no other profiler gets records.
    void divert_records(bool is_on) const;

    int command(std::uint32_t verb, std::uint64_t switches, std::uint32_t device) const;
    /// The present, as records are stamped.
    std::uint64_t ticks() const { return ticks_(); }

private:
    template <class Function>
    bool fill(std::int32_t slot, Function* function) const {
        return register_(slot, reinterpret_cast<void*>(function), sizeof(void*)) == 0;
    }

    wire::VendorLibrary library_;
    std::int32_t (*register_)(std::int32_t slot, void* function, std::uint32_t size) = nullptr;
    std::int32_t (*command_)(void* command, std::uint32_t size) = nullptr;
    std::uint64_t (*ticks_)() = nullptr;
};

}  // namespace npupipe::collector
