// Finds the launch of each task of one stream id, in all generations of that id.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>

#include "join/stream_generation.hpp"
#include "support/fifo.hpp"

namespace npupipe::actors {

/// The host and the device each report when a stream is destroyed, so counting those reports tells which generation a
/// task belongs to. If a report is lost, ids that start again show it. Times are used only if the counted generation
/// cannot be the task's, even allowing for the clocks' error, and then only if exactly one other generation can be.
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

    explicit StreamLaunches(LaunchEvidence& evidence) : evidence_{evidence} {
        generations_.emplace_back(evidence, long_ago);
    }

    void add(const LaunchRef& launch);
    void add(const GraphDetail& detail, std::int64_t time_ns);
    void end_on_host(std::int64_t time_ns);
    void end_on_device(std::int64_t time_ns) { device_ends_.push_back(time_ns); }

    /// Tasks must come in order of start. With `can_wait`, returns nothing if the launch record may still come.
    std::optional<Match> match(const Task& task, bool can_wait);

    /// Frees what is no longer needed, once all tasks that start before this device time have been matched.
    void expire(std::int64_t now_ns);
    /// Whether a later `expire` could do anything, if nothing more is added.
    bool may_expire() const {
        return !device_ends_.empty() || generations_.size() > 1 || generations_.front().is_overfull();
    }
    void finish();

private:
    static constexpr std::uint64_t no_generation = UINT64_MAX;

    struct Model {
        std::uint32_t id;
        std::int64_t complete_ns = far_future;  ///< the host time by which its capture had ended
    };

    StreamGeneration* generation_at(std::int64_t host_ns);
    StreamGeneration* numbered(std::uint64_t number);
    void pass_device_ends(std::int64_t now_ns);
    bool could_hold(const StreamGeneration& generation, std::int64_t start_ns) const;
    std::uint64_t counted_generation(const Task& task);
    /// `no_generation` if it is uncertain. An optional would pass through memory, which costs a tenth of a match.
    std::uint64_t choose_generation(const Task& task, std::uint64_t counted);
    std::optional<std::uint64_t> only_generation_for(const Task& task);
    std::uint32_t model_of(const Launch& launch, const StreamGeneration& generation, std::int64_t start_ns);
    Launch* find(const Task& task, std::uint64_t number, bool was_counted);

    LaunchEvidence& evidence_;
    std::deque<StreamGeneration> generations_;
    std::uint64_t first_number_ = 0;        ///< of the oldest generation that is kept
    std::map<std::int64_t, Model> models_;  ///< the graphs that were captured into this stream id, by host time

    // The device's side.
    Fifo<std::int64_t> device_ends_;
    std::int64_t last_device_end_ns_ = long_ago;
    std::uint64_t counted_ = 0;             ///< the device's generation, by counting its reports
    std::optional<std::uint64_t> matched_;  ///< the generation of the last match
    std::optional<std::uint64_t> ended_;    ///< the generation that last matched before the stream was destroyed
    std::optional<std::uint32_t> last_id_;
    std::uint32_t missing_ = 0;
};

}  // namespace npupipe::actors
