// Draws PyTorch's own work in a raw capture, and the starts of the arrows from its operators to their tasks.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "timeline/tracks.hpp"

namespace npupipe::timeline {

/// An operator's span comes long after its tasks, so it is the arrows that wait, and no span is held.
class FrameworkSpans {
public:
    /// Of operators that have arrows and have not come.
    static constexpr std::size_t max_awaited = 1 << 18;
    static constexpr std::uint32_t max_arrows_of_span = 1 << 10;

    FrameworkSpans(Tracks& tracks, Writer& writer) : tracks_{tracks}, writer_{writer} {}

    void add(Span span);
    /// Starts an arrow to a task, and returns it; or 0 if the task has no operator, or it would point backwards.
    std::uint64_t start_arrow(Task task, std::int64_t task_start_ns);
    /// Lets the arrows that still wait leave instants, as they must if a filter has left their operator out.
    void write_all();

private:
    struct Awaited {
        Arrows arrows;
        std::int64_t call_ns;
        std::uint32_t thread;
    };

    void describe(const npupipe_framework_detail& detail, std::string_view level);
    void write_instant(const Awaited& awaited);

    Tracks& tracks_;
    Writer& writer_;
    boost::unordered_flat_map<std::uint64_t, Awaited> awaited_;  ///< by correlation id
    std::uint64_t last_operator_id_ = 0;                         ///< they rise
    std::uint64_t next_arrow_ = first_operator_arrow;
    std::vector<Argument> arguments_;
};

}  // namespace npupipe::timeline
