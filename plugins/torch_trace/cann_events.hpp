// The process CANN: the host's calls, and the starts of the arrows from a call to the tasks that it launched.
#pragma once

#include <npupipe/records.hpp>

#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <deque>
#include <vector>

#include "torch_trace/events.hpp"

namespace npupipe::torch_trace {

/// One end of an arrow from a call to a task.
inline void host_to_device(Events& events, bool is_start, std::uint64_t call, const Track& track,
                           std::int64_t time_ns) {
    events.vendor_flow("HostToDevice", "", is_start, call << 32U, track, time_ns);
}

class CannEvents {
public:
    /// A task still finds its call after so many later ones.
    static constexpr std::size_t kept_calls = 1 << 18;
    /// So many calls from before the capture wait for the load of a model around them.
    static constexpr std::size_t max_early = 1 << 16;

    /// Without `shows_calls` it draws only the arrows, as torch_npu does at level 0.
    CannEvents(Events& events, bool shows_calls, bool links_waits)
        : events_{events}, shows_calls_{shows_calls}, links_waits_{links_waits} {
        calls_.reserve(kept_calls);
    }

    void set_capture(Capture capture) { start_ns_ = capture.raw().start_ns; }
    void add(Span span);

    /// Whether the task's call recorded an event or waited for one, and so has an arrow.
    bool is_linked_event(Task task);
    /// Starts an arrow at a call that launched a copy, now or when the call comes.
    void link_copy(std::uint64_t call);

private:
    struct Call {
        std::uint64_t id = 0;
        std::int64_t start_ns = 0;
        std::uint32_t thread = 0;
        bool is_event_call = false;
        bool has_arrow = false;
    };

    /// Null if it has not come, or is forgotten.
    Call* find(std::uint64_t call);
    void draw(Span span);
    void hold_early(Span span);
    void start_arrow(Call& call);
    Track track_of(std::uint32_t thread);

    Events& events_;
    bool shows_calls_;
    bool links_waits_;
    std::int64_t start_ns_ = 0;
    std::vector<Call> calls_;  ///< by id, modulo `kept_calls`
    boost::unordered_flat_set<std::uint64_t> awaited_;
    std::deque<npupipe_span> early_;
};

}  // namespace npupipe::torch_trace
