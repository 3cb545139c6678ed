// Reads a host's or a device's counter between two readings of the clock, often enough to follow its drift.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>

#include "process/live_protocol.hpp"

namespace npupipe::collector {

class Counter {
public:
    using Read = std::function<std::optional<std::int64_t>()>;
    using Now = std::function<std::int64_t()>;

    /// A rate of 0 is measured.
    Counter(
        std::uint32_t device, std::uint64_t hz, Read read, Now now = [] { return wire::live::now_ns(); })
        : device_{device}, hz_{hz}, read_{std::move(read)}, now_{std::move(now)} {}

    /// The longer the rate has been watched, the further it can be trusted.
    bool is_due() const {
        return first_ns_ == 0 || now_() - last_ns_ >= std::min<std::int64_t>((last_ns_ - first_ns_) / 16, second);
    }

    /// The tightest of several, and of more while there are few others to go by. Nothing if the counter cannot be read.
    std::optional<wire::live::Bracket> bracket() {
        std::optional<wire::live::Bracket> best = tightest(++count_ <= 16 ? 256 : 32);
        if (!best || (hz_ == 0 && !measure_rate(*best))) return std::nullopt;
        best->hz = hz_;
        last_ns_ = best->latest_ns;
        if (first_ns_ == 0) first_ns_ = last_ns_;
        return best;
    }

private:
    static constexpr std::int64_t second = 1'000'000'000;
    static constexpr std::int64_t tight_ns = 3'900;

    std::optional<wire::live::Bracket> tightest(int attempts) const {
        std::optional<wire::live::Bracket> best;
        const auto width = [&] { return best ? best->latest_ns - best->earliest_ns : INT64_MAX; };
        // The first read finds the caches cold.
        for (int attempt = 0; attempt < attempts && (attempt < 2 || width() > tight_ns); ++attempt) {
            const std::int64_t before_ns = now_();
            const std::optional<std::int64_t> ticks = read_();
            const std::int64_t after_ns = now_();
            if (!ticks || after_ns - before_ns >= width()) continue;
            best = {static_cast<std::uint64_t>(*ticks), before_ns, after_ns, 0, device_};
        }
        return best;
    }

    bool measure_rate(const wire::live::Bracket& first) {
        for (int attempt = 0; attempt < 1 << 20; ++attempt) {
            const std::optional<wire::live::Bracket> later = tightest(32);
            if (!later) return false;
            const std::int64_t apart_ns = later->middle_ns() - first.middle_ns();
            if (apart_ns < second / 50) continue;
            hz_ = (later->ticks - first.ticks) * second / apart_ns;
            break;
        }
        return hz_ != 0;
    }

    std::uint32_t device_;
    std::uint64_t hz_;
    Read read_;
    Now now_;
    std::uint64_t count_ = 0;
    std::int64_t first_ns_ = 0;
    std::int64_t last_ns_ = 0;
};

}  // namespace npupipe::collector
