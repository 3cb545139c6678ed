// An actor's inputs, and the choice of which to read next.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/edge.hpp"

namespace npupipe::core {

class Inbox {
public:
    explicit Inbox(bool in_time_order) : in_time_order_{in_time_order} {}

    /// `on_room` is called when the edge's sender can go on.
    void add(Edge& edge, std::function<void()> on_room) { inputs_.push_back({&edge, std::move(on_room)}); }

    /// The next message to handle, if there is one yet. By then it counts towards the queries below.
    std::optional<Message> take();

    /// For the end of a turn: wakes the senders that `take` has missed.
    void wake_senders();

    /// The time that all inputs have passed.
    Watermark watermark() const;
    bool has_ended() const { return ended_ == inputs_.size(); }
    bool was_cut_short() const { return cut_short_; }

    /// An input that has delivered a flush is not read until all have. This says so once, and opens them again.
    bool take_flush();

private:
    struct Input {
        Edge* edge;
        std::function<void()> on_room;
        Watermark watermark = start_of_time;
        bool at_flush = false;
        bool ended = false;
        bool gave_room = false;  ///< in this turn

        bool is_open() const { return !at_flush && !ended; }
    };

    Input* furthest_behind();
    Input* earliest_ready();

    bool in_time_order_;
    bool cut_short_ = false;
    std::size_t ended_ = 0;  ///< how many inputs
    std::vector<Input> inputs_;
};

}  // namespace npupipe::core
