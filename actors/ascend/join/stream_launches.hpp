// Finds the launch of each task of one stream id, across the streams that have had that id.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>

#include "join/stream_generation.hpp"
#include "support/fifo.hpp"

namespace npupipe::actors {

/// Host and device each report a stream's end, so counting the ends tells which life a task belongs to. An end that was
/// lost shows in ids that start again. Only where the count leads to a life that cannot be the task's, going by the
/// clocks with all their error, is another one taken, and only if no third one could be.
class StreamLaunches {
public:
    struct Task {
        std::uint32_t id;
        std::int64_t start_ns;
        std::uint32_t missing;  ///< how many entries the device's log had lost by then
    };
    struct Match {
        LaunchRef launch;  ///< null if there is no certain one
        std::uint32_t replay = 0;
        std::size_t graph_size = 0;  ///< how many tasks this stream runs with each replay
    };

    explicit StreamLaunches(LaunchEvidence& evidence) : evidence_{evidence} { lives_.emplace_back(evidence, long_ago); }

    void add(const LaunchRef& launch);
    void add(const GraphDetail& detail, std::int64_t time_ns);
    void end_on_host(std::int64_t time_ns);
    void end_on_device(std::int64_t time_ns) { device_ends_.push_back(time_ns); }

    /// For tasks in order of start. Returns nothing if the launch may still come, unless the caller cannot wait.
    std::optional<Match> match(const Task& task, bool can_wait);

    /// No task that starts before this device time is left to match.
    void expire(std::int64_t now_ns);
    void finish();

private:
    struct Model {
        std::uint32_t id;
        std::int64_t whole_by_ns = never;
    };

    StreamGeneration* life_at(std::int64_t host_ns);
    StreamGeneration* life(std::uint64_t number);
    void pass_device_ends(std::int64_t now_ns);
    bool could_hold(const StreamGeneration& life, std::int64_t start_ns) const;
    std::uint64_t counted_life(const Task& task);
    std::optional<std::uint64_t> choose_life(const Task& task, std::uint64_t counted);
    std::optional<std::uint64_t> only_life_for(const Task& task);
    std::uint32_t model_of(const Launch& launch, const StreamGeneration& life, std::int64_t start_ns);
    Launch* find(const Task& task, std::uint64_t number, bool was_counted);

    LaunchEvidence& evidence_;
    std::deque<StreamGeneration> lives_;
    std::uint64_t first_number_ = 0;        ///< of the oldest life that is held
    std::map<std::int64_t, Model> models_;  ///< the graphs that were captured into this stream id, by host time

    // The device's side.
    Fifo<std::int64_t> device_ends_;
    std::int64_t last_device_end_ns_ = long_ago;
    std::uint64_t counted_ = 0;             ///< the life that the device is in, going by the count
    std::optional<std::uint64_t> matched_;  ///< the life of the last match
    std::optional<std::uint64_t> ended_;    ///< that of the last match before the device's last end
    std::optional<std::uint32_t> last_id_;
    std::uint32_t missing_ = 0;
};

}  // namespace npupipe::actors
