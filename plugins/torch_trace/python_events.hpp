// The processes Python and Python GC: PyTorch's operators, its task queue, Python's frames and garbage collections.
#pragma once

#include <npupipe/records.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "torch_trace/events.hpp"

namespace npupipe::torch_trace {

class PythonEvents {
public:
    /// How many forward operators wait for their backward one. Past that, the oldest goes without an arrow.
    static constexpr std::size_t max_sequences = 1 << 16;

    explicit PythonEvents(Events& events) : events_{events} {}

    void set_capture(Capture capture);
    void add(Span span);
    void finish();

private:
    struct Call {
        Track track{};
        std::int64_t start_ns = 0;  ///< 0 for none
    };
    /// The last operators of one sequence number.
    struct Sequence {
        Call forward;
        Call backward;
    };

    void add_operator(Span span, const Track& track);
    void add_queue(Span span, const Track& track);
    void add_frame(Span span, const Track& track);
    void add_collection(Span span);
    void link_oldest_sequence();

    Events& events_;
    std::uint32_t first_device_ = 0;
    std::map<std::int64_t, Sequence> sequences_;
    std::int64_t highest_thread_ = 0;
    std::set<std::pair<std::uint64_t, std::int64_t>> dequeuing_;  ///< processes and threads
};

}  // namespace npupipe::torch_trace
