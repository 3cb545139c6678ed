// Makes groups, tracks and lanes as they are needed, and finds each slice a lane.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "timeline/layout.hpp"
#include "timeline/nesting.hpp"
#include "timeline/writer.hpp"

namespace npupipe::timeline {

struct TrackKey {
    const TrackKind* kind;
    std::uint32_t device = NPUPIPE_NONE;
    std::uint32_t number = NPUPIPE_NONE;
    std::string_view label;
    std::string_view unit;  ///< of a counter, in place of its kind's
};

class Tracks {
public:
    /// Further tracks are drawn as one for each kind, in a group that says so.
    static constexpr std::size_t max_tracks = 1 << 14;
    /// A track that would pass either gives up its last lane, which stays in the trace, for a new one.
    static constexpr std::size_t max_lanes_of_track = 1 << 10;
    static constexpr std::size_t max_lanes = 1 << 16;
    static constexpr std::size_t max_label = 256;

    struct Placed {
        Lane lane;
        std::uint64_t twin = NestingByEnd::no_twin;  ///< see NestingByEnd::Fit
    };

    explicit Tracks(Writer& writer) : writer_{writer} {}

    /// Later groups get the names of a GPU's parts.
    void name_for_gpu() { is_gpu_ = true; }

    /// For a slice that is known to fit, as one without length does anywhere.
    Lane first_lane(const TrackKey& key) { return find(key).lanes.front().lane; }
    Lane place_by_start(const TrackKey& key, Interval slice);
    /// Slices tagged below `least_twin` are written, so that it is too late for a parent that starts with one.
    Placed place_by_end(const TrackKey& key, Interval slice, std::uint64_t tag, std::uint64_t least_twin);
    void sample(const TrackKey& key, std::int64_t time_ns, double value);

private:
    struct Occupancy {
        Lane lane;
        NestingByStart by_start;
        NestingByEnd by_end;
        bool is_by_end = false;
    };
    struct Track {
        std::string name;
        std::string unit;
        std::int32_t order = 0;
        std::uint32_t group = 0;
        std::vector<Occupancy> lanes;

        Heading heading() const { return {name, unit, order}; }
    };
    template <class Label>
    using Key = std::tuple<const TrackKind*, std::uint32_t, std::uint32_t, Label>;
    /// Lets a key be looked up without a copy of its label.
    struct ByView {
        using is_transparent = void;
        bool operator()(const Key<std::string_view>& a, const Key<std::string_view>& b) const { return a < b; }
    };
    using Known = std::map<Key<std::string>, Track, ByView>;

    Track& find(const TrackKey& key);
    Track& find_or_make(const TrackKey& key, Known::value_type*& latest);
    Track make_track(const TrackKey& key, const GroupKind& group);
    std::uint32_t find_group(const GroupKind& kind, std::uint32_t device);
    Occupancy& add_lane(Track& track, std::uint32_t number = NPUPIPE_NONE);
    void occupy(Occupancy& lane, Interval slice, const NestingByEnd::Fit& fit, std::uint64_t tag);

    Writer& writer_;
    std::map<std::pair<const GroupKind*, std::uint32_t>, std::uint32_t> groups_;
    Known tracks_;
    std::map<const TrackKind*, Track> overflow_;
    std::array<Known::value_type*, 64> latest_{};  ///< by a hash of the key
    bool is_gpu_ = false;
    std::uint64_t last_id_ = 0;
    std::size_t lanes_ = 0;
    std::size_t lanes_by_end_ = 0;
    std::size_t memory_ = 0;  ///< of each of those
};

}  // namespace npupipe::timeline
