// The launches of one life of a stream, from its creation to its destruction.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <optional>
#include <vector>

#include "join/launch_evidence.hpp"
#include "support/fifo.hpp"

namespace npupipe::actors {

/// Within a life, ids only rise, but for their wrap. The host is never more than a ring's depth ahead of the device,
/// which is far less than half a lap of ids. So an id means the launch nearest to the oldest one still waiting, and
/// neither flips nor times are needed to tell the laps apart.
class StreamGeneration {
public:
    /// A launch with this many later ones behind it is over. The deepest ring holds 2,049.
    static constexpr std::size_t max_queue_depth = 1 << 14;

    StreamGeneration(LaunchEvidence& evidence, std::int64_t opened_ns) : evidence_{&evidence}, opened_ns_{opened_ns} {}

    /// Host times. Its tasks start between the two.
    std::int64_t opened_ns() const { return opened_ns_; }
    std::int64_t closed_ns() const { return closed_ns_; }
    void close(std::int64_t time_ns) { closed_ns_ = time_ns; }
    /// When its first and its latest launch were made.
    std::int64_t first_launch_ns() const { return first_launch_ns_; }
    std::int64_t last_launch_ns() const { return last_launch_ns_; }

    /// Returns false, and does nothing, if the launch's id shows that it belongs to a later life.
    bool add(const LaunchRef& launch);
    /// Takes the description of one of its graph's kernels.
    void add(const GraphDetail& detail);

    /// The launch that a task with this id would be. Null if there is none.
    Launch* find(std::uint32_t id);
    /// Whether it is too late for a launch with this id to come.
    bool has_passed(std::uint32_t id) const;
    std::size_t graph_size() const { return graph_.size(); }

    /// Takes a launch that `find` returned for its task, and returns which replay that is: 0 outside a graph.
    /// The launches before it will never run now, for the reason given.
    std::uint32_t take(Launch& launch, const core::Reason& why_skipped);

    /// Gives up the waiting launches that were made before a host time.
    void expire_before(std::int64_t time_ns);
    /// Gives up those whose place in the ring had been reused by a host time.
    void expire_overtaken(std::int64_t time_ns);
    void expire_all();

private:
    struct GraphKernel {
        std::uint32_t model;
        OperatorInfo info;
        std::vector<npupipe_tensor> tensors;
    };

    /// How far one id is ahead of another, the short way round.
    std::int64_t distance(std::uint32_t from, std::uint32_t to) const;
    std::optional<std::int64_t> serial_for(const Launch& launch);
    Launch* find_serial(std::int64_t serial);
    void describe(Launch& launch);

    LaunchEvidence* evidence_;
    std::int64_t opened_ns_;
    std::int64_t closed_ns_ = never;
    std::int64_t first_launch_ns_ = never;
    std::int64_t last_launch_ns_ = long_ago;

    Fifo<LaunchRef> waiting_;  ///< these run once. By serial
    Fifo<LaunchRef> graph_;    ///< these run with every replay. By serial

    /// The launch with the highest serial.
    struct Newest {
        std::uint32_t id;
        std::uint32_t thread;
        std::int64_t serial;
    };
    std::optional<Newest> newest_;
    std::int64_t taken_serial_ = long_ago;
    std::uint32_t replay_ = 0;

    boost::unordered_flat_map<std::uint32_t, GraphKernel> kernels_;  ///< by id, until their first run
};

}  // namespace npupipe::actors
