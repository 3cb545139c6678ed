// Decides whether a slice fits on a lane: wholly inside, around or beside each slice that is there.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace npupipe::timeline {

/// Perfetto drops slices deeper than 512. This leaves room for one without length.
inline constexpr std::uint32_t max_depth = 500;

struct Interval {
    std::int64_t start_ns;
    std::int64_t end_ns;

    /// The nearest that a trace can hold.
    static Interval valid(std::int64_t start_ns, std::int64_t end_ns) {
        start_ns = std::max<std::int64_t>(start_ns, 0);
        return {start_ns, std::max(start_ns, end_ns)};
    }
};

/// For slices that come in order of start. One that is out of order does not fit.
class NestingByStart {
public:
    /// With a `depth` of 1 no two slices even start together, so that a time tells which one an arrow points to.
    bool try_add(Interval slice, std::uint32_t depth);

private:
    std::int64_t last_start_ns_ = -1;
    std::vector<std::int64_t> open_ends_ns_;  ///< outermost first
};

/// For slices that have a length and come in order of end. One that is out of order does not fit.
class NestingByEnd {
public:
    static constexpr std::uint64_t no_twin = UINT64_MAX;

    /// It has no optionals, since those would be copied through memory for every slice.
    struct Fit {
        std::size_t before = 0;        ///< how many of the outermost slices stay outside it
        std::uint32_t height = 0;      ///< 0 if it does not fit
        std::uint64_t twin = no_twin;  ///< the tag of its child that starts when it does
    };

    Fit fit(Interval slice) const;
    /// Remembers about `memory` outermost slices. Older ones become one block, which nothing can begin inside.
    void add(Interval slice, const Fit& fit, std::uint64_t tag, std::size_t memory);

private:
    struct Outermost {
        Interval time;
        std::uint64_t tag;
        std::uint32_t height;
    };

    std::vector<Outermost> outermost_;  ///< in order of time
};

}  // namespace npupipe::timeline
