// The launches of one generation of a stream id: from the stream's creation to its destruction.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <optional>
#include <vector>

#include "join/launch_evidence.hpp"
#include "support/fifo.hpp"

namespace npupipe::actors {

/// Within a generation, task ids rise until they wrap from 65,534 to 0. The host is never further ahead of the device
/// than the submission queue is deep, which is far less than half of the ids. So a task's id means the launch that is
/// nearest to the oldest one still waiting. Neither flip records nor times are needed to tell the wraps apart.
class StreamGeneration {
public:
    /// A launch with this many later ones behind it can no longer be queued. The deepest queue holds 2,049.
    static constexpr std::size_t max_queue_depth = 1 << 14;

    StreamGeneration(LaunchEvidence& evidence, std::int64_t opened_ns) : evidence_{&evidence}, opened_ns_{opened_ns} {}

    /// Host times. All tasks of this generation start between the two.
    std::int64_t opened_ns() const { return opened_ns_; }
    std::int64_t closed_ns() const { return closed_ns_; }
    void close(std::int64_t time_ns) { closed_ns_ = time_ns; }
    /// When its first and its latest launch were made.
    std::int64_t first_launch_ns() const { return first_launch_ns_; }
    std::int64_t last_launch_ns() const { return last_launch_ns_; }

    /// Returns false, and does nothing, if the launch's id shows that it belongs to a later generation.
    bool add(const LaunchRef& launch);
    /// Takes the description of one of its graph's kernels.
    void add(const GraphDetail& detail);

    /// The launch of a task with this id. Null if there is none.
    Launch* find(std::uint32_t id);
    /// Whether it is too late for a launch with this id to come.
    bool has_passed(std::uint32_t id) const;
    bool is_overfull() const { return waiting_.size() > max_queue_depth; }
    std::size_t graph_size() const { return graph_.size(); }

    /// Marks a launch that `find` returned as run, and returns the number of its replay, or 0 outside a graph.
    /// The launches before it can no longer run, and are dropped for the reason given, or as lost if they are many.
    std::uint32_t take(Launch& launch, const core::Reason& why_skipped);

    /// Gives up the waiting launches that were made before a host time.
    void expire_before(std::int64_t time_ns);
    /// Gives up the launches that had `max_queue_depth` later ones behind them at a host time.
    void expire_overtaken(std::int64_t time_ns);
    void expire_all();

private:
    struct GraphKernel {
        std::uint32_t model;
        OperatorInfo info;
        std::vector<npupipe_tensor> tensors;
    };

    /// How far one id is ahead of another, allowing for a wrap. It is negative if the id is behind.
    std::int64_t distance(std::uint32_t from, std::uint32_t to) const;
    std::optional<std::int64_t> unwrap_id(const Launch& launch);
    Launch* find_unwrapped(std::int64_t unwrapped_id);
    bool skips_too_many(const Launch& launch) const;
    void describe(Launch& launch);

    LaunchEvidence* evidence_;
    std::int64_t opened_ns_;
    std::int64_t closed_ns_ = far_future;
    std::int64_t first_launch_ns_ = far_future;
    std::int64_t last_launch_ns_ = long_ago;

    Fifo<LaunchRef> waiting_;  ///< launches that run once, sorted by unwrapped id
    Fifo<LaunchRef> graph_;    ///< launches that run with every replay, in the same order

    /// The launch with the highest unwrapped id.
    struct Newest {
        std::uint32_t id;
        std::uint32_t thread;
        std::int64_t unwrapped_id;
    };
    std::optional<Newest> newest_;
    std::int64_t last_run_id_ = long_ago;
    std::uint32_t replay_ = 0;

    boost::unordered_flat_map<std::uint32_t, GraphKernel> kernels_;  ///< by task id, until their first run
};

}  // namespace npupipe::actors
