// The process Communication: for each group a track of its operators, and below it one for each plane of their tasks.
#pragma once

#include <npupipe/records.hpp>

#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "torch_trace/events.hpp"

namespace npupipe::torch_trace {

class CommunicationEvents {
public:
    /// The planes of a group follow it in the numbers of the threads, as clients expect. So many are set aside for
    /// each.
    static constexpr std::int64_t threads_of_group = 1000;
    /// So many operators wait for a task that says how many ranks their group has.
    static constexpr std::size_t max_waiting = 1024;

    explicit CommunicationEvents(Events& events) : events_{events} {}

    void set_capture(Capture capture) { shows_tasks_ = capture.level() > 0; }
    /// Returns the operator's track.
    Track add_operator(Task run);
    void add_task(Task task);
    void finish();

private:
    struct Group {
        Track track{};
        std::uint32_t rank_count = 0;    ///< 0 until a task has told
        std::uint64_t named_planes = 0;  ///< a bit for each of the first 64
    };
    struct Operator {
        Group* group;
        std::int64_t start_ns;
        std::int64_t end_ns;
        std::string name;       ///< as JSON, like `arguments`
        std::string arguments;  ///< all but the number of ranks
    };

    Group& group_of(Task task);
    void write_operators(std::size_t most_left);

    Events& events_;
    bool shows_tasks_ = true;
    std::map<std::uint32_t, std::map<std::string, Group, std::less<>>> groups_;  ///< by device and name
    std::deque<Operator> waiting_;
};

}  // namespace npupipe::torch_trace
