// Raw counter values, and their exact conversion to Unix time.
#pragma once

#include <algorithm>
#include <cstdint>

namespace npupipe::actors {

/// A reading of a host's or a device's counter. Only readings of one counter can be compared.
enum class Ticks : std::uint64_t {};

/// A counter's rate, and one moment at which both it and the time are known.
class TickClock {
public:
    static constexpr std::uint64_t min_hz = 1'000;
    static constexpr std::uint64_t max_hz = 10'000'000'000;

    TickClock() : TickClock{ns_per_second, Ticks{0}, 0} {}
    TickClock(std::uint64_t hz, Ticks anchor, std::int64_t anchor_ns)
        : hz_{hz},
          anchor_{static_cast<std::uint64_t>(anchor)},
          anchor_ns_{anchor_ns},
          whole_{ns_per_second / hz},
          rest_{ns_per_second % hz},
          rest_scaled_{static_cast<std::uint64_t>((Wide{rest_} << 64U) / hz)},
          first_{anchor_ - std::min(anchor_, hz * ten_years)},
          last_{anchor_ + std::min(~anchor_, hz * ten_years)} {}

    /// Whether a reading lies within ten years of the anchor. Any other is garbage, and must not be converted.
    /// A counter never wraps around, so plausible readings keep their order as times.
    bool is_plausible(Ticks ticks) const { return Ticks{first_} <= ticks && ticks <= Ticks{last_}; }

    /// The anchor's time + floor((ticks - anchor) * 1e9 / hz), without a division.
    std::int64_t unix_ns(Ticks ticks) const {
        const auto since = static_cast<std::int64_t>(static_cast<std::uint64_t>(ticks) - anchor_);
        if (rest_ == 0) return anchor_ns_ + static_cast<std::int64_t>(since * whole_);  // as at every device's rate
        const std::uint64_t distance = since < 0 ? -static_cast<std::uint64_t>(since) : since;
        // The scaled fraction is short by less than 2^-64, so the quotient is right or one too small.
        auto quotient = static_cast<std::uint64_t>(Wide{distance} * rest_scaled_ >> 64U);
        std::uint64_t remainder = distance * rest_ - quotient * hz_;
        if (remainder >= hz_) {
            ++quotient;
            remainder -= hz_;
        }
        const auto ns = static_cast<std::int64_t>(distance * whole_ + quotient);
        return since >= 0 ? anchor_ns_ + ns : anchor_ns_ - ns - (remainder != 0 ? 1 : 0);
    }

    std::uint64_t hz() const { return hz_; }

    friend bool operator==(const TickClock&, const TickClock&) = default;

private:
    using Wide = __uint128_t;
    static constexpr std::uint64_t ns_per_second = 1'000'000'000;
    static constexpr std::uint64_t ten_years = 10ULL * 365 * 24 * 3600;  ///< in seconds

    std::uint64_t hz_;
    std::uint64_t anchor_;
    std::int64_t anchor_ns_;
    std::uint64_t whole_;  ///< a tick is whole_ + rest_ / hz_ ns
    std::uint64_t rest_;
    std::uint64_t rest_scaled_;  ///< rest_ / hz_, times 2^64
    std::uint64_t first_;        ///< of the plausible readings
    std::uint64_t last_;
};

}  // namespace npupipe::actors
