// Draws core tasks: a track for each core, an arrow for each dependency, the critical path, and the ready counts.
#pragma once

#include <npupipe/records.hpp>

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <map>
#include <vector>

#include "timeline/device_clocks.hpp"
#include "timeline/tracks.hpp"

namespace npupipe::timeline {

/// A capture's core tasks are held until the end, when its tasks have told how far the device's clock is off.
class Swimlanes {
public:
    Swimlanes(Tracks& tracks, Writer& writer, const DeviceClocks& clocks)
        : tracks_{tracks}, writer_{writer}, clocks_{clocks} {}

    void add(CoreTask task);
    void write_all();

private:
    struct Held {
        npupipe_core_task raw;
        std::vector<std::uint64_t> successors;
        std::vector<npupipe_sync> syncs;
        std::vector<npupipe_metric> columns;
        std::vector<double> metrics;
    };
    struct ReadyChange {
        std::int64_t time_ns;
        bool is_cube;
        std::int8_t by;
    };
    /// The one that a device is in.
    struct Round {
        std::uint32_t number = NPUPIPE_NONE;
        std::int64_t offset_ns = 0;
        std::vector<ReadyChange> ready;
        boost::unordered_flat_map<std::uint64_t, std::vector<std::uint64_t>> arriving;  ///< arrows, by task
    };

    void draw(CoreTask task);
    void list_arguments(CoreTask task);
    void draw_syncs(CoreTask task, const Lane& lane, Interval time, std::int64_t offset_ns);
    void draw_ready_counts(std::uint32_t device, Round& round);

    Tracks& tracks_;
    Writer& writer_;
    const DeviceClocks& clocks_;
    std::vector<Held> held_;
    std::map<std::uint32_t, Round> rounds_;  ///< by device
    std::vector<Argument> arguments_;
    std::string leaf_hash_;
    std::uint64_t next_arrow_ = first_dependency_arrow;
};

}  // namespace npupipe::timeline
