#include "timeline/tracks.hpp"

#include <algorithm>

namespace npupipe::timeline {
namespace {

/// How many outermost slices a lane remembers: its share of a total, within bounds.
constexpr std::size_t total_memory = 1 << 17;
constexpr std::size_t least_memory = 16;
constexpr std::size_t most_memory = 1 << 15;

}  // namespace

Lane Tracks::place_by_start(const TrackKey& key, Interval slice) {
    Track& track = find(key);
    for (Occupancy& lane : track.lanes) {
        if (lane.by_start.try_add(slice, key.kind->depth)) return lane.lane;
    }
    Occupancy& lane = add_lane(track);
    lane.by_start.try_add(slice, key.kind->depth);
    return lane.lane;
}

Tracks::Placed Tracks::place_by_end(const TrackKey& key, Interval slice, std::uint64_t tag, std::uint64_t least_twin) {
    Track& track = find(key);
    for (Occupancy& lane : track.lanes) {
        const NestingByEnd::Fit fit = lane.by_end.fit(slice);
        if (fit.height == 0 || fit.twin < least_twin) continue;
        occupy(lane, slice, fit, tag);
        return {lane.lane, fit.twin};
    }
    Occupancy& lane = add_lane(track);
    occupy(lane, slice, lane.by_end.fit(slice), tag);
    return {lane.lane};
}

void Tracks::occupy(Occupancy& lane, Interval slice, const NestingByEnd::Fit& fit, std::uint64_t tag) {
    if (!std::exchange(lane.is_by_end, true)) {
        memory_ = std::clamp(total_memory / ++lanes_by_end_, least_memory, most_memory);
    }
    lane.by_end.add(slice, fit, tag, memory_);
}

void Tracks::sample(const TrackKey& key, std::int64_t time_ns, double value) {
    const Track& track = find(key);
    writer_.sample(track.lanes.front().lane, track.heading(), std::max<std::int64_t>(time_ns, 0), value);
}

Tracks::Track& Tracks::find(const TrackKey& key) {
    const std::uint64_t sum = reinterpret_cast<std::uintptr_t>(key.kind) +
                              (std::uint64_t{key.device} << 32U | key.number) + (key.label.size() << 16U);
    Known::value_type*& latest = latest_[sum * 0x9E3779B97F4A7C15 >> 58U];
    const bool is_it = latest != nullptr && latest->first == std::tie(key.kind, key.device, key.number, key.label);
    return is_it ? latest->second : find_or_make(key, latest);
}

[[gnu::noinline]] Tracks::Track& Tracks::find_or_make(const TrackKey& key, Known::value_type*& latest) {
    const std::tuple viewed{key.kind, key.device, key.number, key.label.substr(0, max_label + 1)};
    auto known = tracks_.find(viewed);
    if (known == tracks_.end() && tracks_.size() == max_tracks) {
        const auto [shared, is_new] = overflow_.try_emplace(key.kind);
        if (is_new) shared->second = make_track({.kind = key.kind, .label = "*"}, groups::overflow);
        return shared->second;
    }
    if (known == tracks_.end())
        known = tracks_.emplace(Known::key_type{viewed}, make_track(key, *key.kind->group)).first;
    latest = &*known;
    return known->second;
}

Tracks::Track Tracks::make_track(const TrackKey& key, const GroupKind& group) {
    const bool has_number = key.number != NPUPIPE_NONE;
    Track track{
        .name = std::string{key.kind->prefix},
        .unit = spell(key.unit.empty() ? key.kind->unit : key.unit, max_label),
        .order = has_number ? static_cast<std::int32_t>(std::min<std::uint32_t>(key.number, INT32_MAX)) : 0,
        .group = find_group(group, key.device),
    };
    track.name += has_number ? std::to_string(key.number) : spell(key.label, max_label);
    track.name += key.kind->suffix;
    add_lane(track, key.kind->is_main ? key.number : NPUPIPE_NONE);
    return track;
}

std::uint32_t Tracks::find_group(const GroupKind& kind, std::uint32_t device) {
    const auto [group, is_new] = groups_.try_emplace({&kind, device}, static_cast<std::uint32_t>(groups_.size() + 1));
    if (!is_new) return group->second;

    std::string place{kind.place};
    if (place == "NPU" || (place.empty() && device != NPUPIPE_NONE)) place = is_gpu_ ? "GPU" : "NPU";
    // The host's groups come first, and then each device's together.
    std::int32_t order = kind.order;
    if (device != NPUPIPE_NONE) {
        place += ' ' + std::to_string(device);
        order += (groups::overflow.order + 1) * static_cast<std::int32_t>(std::min(device, 1U << 16) + 1);
    }
    writer_.declare(
        Group{group->second, is_gpu_ && !kind.name_on_gpu.empty() ? kind.name_on_gpu : kind.name, place, order});
    return group->second;
}

[[gnu::noinline]] Tracks::Occupancy& Tracks::add_lane(Track& track, std::uint32_t number) {
    if (track.lanes.size() > 1 && (track.lanes.size() == max_lanes_of_track || lanes_ >= max_lanes)) {
        lanes_by_end_ -= track.lanes.back().is_by_end ? 1 : 0;
        track.lanes.pop_back();
    } else {
        ++lanes_;
    }
    Occupancy& added = track.lanes.emplace_back(Occupancy{{++last_id_, track.group, number}});
    writer_.declare(added.lane, track.heading());
    return added;
}

}  // namespace npupipe::timeline
