// Adds up the work of calls, and compares it with a device's peak rates.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "roofline/peaks.hpp"
#include "roofline/work.hpp"

namespace npupipe::actors {

/// An amount, and the time of the calls that it is known for.
struct Throughput {
    double amount = 0;
    double ns = 0;

    void add(std::optional<double> more, double more_ns) {
        if (more) *this = {amount + *more, ns + more_ns};
    }
    std::optional<double> per_ns() const { return ns > 0 ? std::optional{amount / ns} : std::nullopt; }
};

struct WorkSums {
    Throughput bytes;
    Throughput flops;
    double fp16_flops = 0;
    double uncounted_ns = 0;  ///< of the calls whose arithmetic is unknown
    bool flops_are_bound = false;
    bool bytes_are_bound = false;

    // `compare` fills in the rest. The amounts are the time that the calls would take at the peak.
    Throughput by_arithmetic;  ///< of the calls that the arithmetic limits
    Throughput by_memory;
    double cube_ns = 0;  ///< of all the arithmetic, whatever limits its calls
    bool share_is_bound = false;

    void add(const Work& work, std::int64_t ns);
    /// Call it on the sums of one shape, before they are merged.
    void compare(const Peak& peak);
    void merge(const WorkSums& other);

    /// The share of the peak that limits each call, in percent.
    std::optional<double> percent() const;
    /// "arithmetic" or "memory", by the time of the calls. It is empty without a share.
    std::string_view limit() const;
    /// Which counts are only upper bounds: "arithmetic", "bytes", both or none.
    std::string_view bounds() const;
    /// What a reader must know about the share. It is mostly empty.
    std::string note(const Peak& peak) const;
    /// States the share for a finding. It starts with a space. It is empty if the share is unknown or says little.
    std::string sentence() const;
};

struct DeviceRoofline {
    Peak peak;
    WorkSums work;  ///< of all its operators, also those that a filter passed over

    /// The share of a stretch of time that the arithmetic would take at the peak, in percent.
    std::optional<double> mfu(std::int64_t window_ns) const;
    /// States the peak and the limits of the count, or why there is no MFU.
    std::string mfu_note(bool has_shapes, bool is_gpu) const;
};

/// By device. The analysis `operators` leaves them in the context.
using Rooflines = std::map<std::uint32_t, DeviceRoofline>;

}  // namespace npupipe::actors
