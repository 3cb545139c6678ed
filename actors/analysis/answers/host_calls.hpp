// Remembers when each host thread was inside an API call, for as long as a device's gap may ask.
#pragma once

#include <npupipe/plugin.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <span>

#include "record/names.hpp"
#include "support/fifo.hpp"

namespace npupipe::actors {

class HostCalls {
public:
    /// Past this many, each thread forgets its older half.
    static constexpr std::size_t max_calls = 1 << 18;

    struct Share {
        std::int64_t ns = 0;
        core::Name longest = nullptr;  ///< the call with the most of it
    };

    /// Each thread's come in order of end.
    void add(std::span<const npupipe_span> spans);
    /// How much of a stretch of time a thread spent in calls.
    Share within(std::uint32_t thread, std::int64_t start_ns, std::int64_t end_ns) const;
    /// The longest call that ends in a stretch of time, with all its time. NPUPIPE_NONE stands for any thread.
    Share ending_within(std::uint32_t thread, std::int64_t start_ns, std::int64_t end_ns) const;
    bool empty() const { return count_ == 0; }
    void forget_before(std::int64_t time_ns);

private:
    struct Call {
        std::int64_t start_ns;
        std::int64_t end_ns;
        core::Name name;
    };

    boost::unordered_flat_map<std::uint32_t, Fifo<Call>> threads_;  ///< their outermost calls
    std::size_t count_ = 0;
    mutable std::size_t hint_ = 0;  ///< where the last search ended, which is near where the next will
};

}  // namespace npupipe::actors
