// Empties the queue: names into the dictionaries, and records into the channels that a capture would have them in.
#pragma once

#include <cstdint>
#include <mutex>

#include "link.hpp"
#include "names.hpp"

namespace npupipe::collector {

class HostRecords {
public:
    /// Records are discarded if `link` is null. Returns false if a thread is still writing one.
    bool drain(Link* link);
    /// The next `drain` sends every name again.
    void begin_session() { sent_ = {}; }

    /// Held while the queue's reading end or the names change, so that a fork can find both whole.
    std::mutex mutex;

private:
    void route(std::uint32_t tag, std::string_view record, Link& link);
    void send_names(Link& link);

    Names names_;
    std::array<std::size_t, 2> sent_{};  ///< of each dictionary
    std::uint64_t unknown_ = 0;
    std::uint64_t dropped_ = 0;
};

}  // namespace npupipe::collector
