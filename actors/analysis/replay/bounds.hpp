// What can still be said of a change when the profile has no launch times.
#pragma once

#include "replay/changes.hpp"
#include "replay/recording.hpp"

namespace npupipe::actors::replay {

struct Bounds {
    std::int64_t low_ns;
    std::int64_t high_ns;
    std::int64_t ranked_ns;  ///< as `low_ns`, but fusing gains only the gaps before the kernels that it removes
};

/// The step may be host-bound or not. At best a change gains all the time that it saves, and at worst nothing.
Bounds bounds_of(const Recording& recording, const Change& change);

}  // namespace npupipe::actors::replay
