// Sorts any number of tasks into lanes of bounded size, as finely as they fit.
#pragma once

#include <npupipe/records.hpp>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "html/json.hpp"
#include "html/labels.hpp"
#include "html/lane.hpp"

namespace npupipe::html {

class Overview {
public:
    /// Enough for the names, and for one slice in each lane.
    static constexpr std::size_t least_room = Labels::max_bytes + 360'000;

    void add(Task task);

    /// Returns {origin, grain, labels, names_left_out, tracked, tracks_all, sets, lanes} in at most `room` bytes, and
    /// takes no more tasks. `grain` is in ns, and 0 if every task is a slice. A lane's `slices` is a flat array, with
    /// these for each: its start less the end of the one before (or the origin), its length, its label and its count.
    /// If that is over 1, the sum of its durations follows, and the place in `sets` of the names that it holds.
    /// A set is a hexadecimal number, with a bit for each label in `tracked`.
    std::string finish(std::size_t room);

private:
    static constexpr std::size_t max_slices = 100'000;
    /// Further ones share a lane.
    static constexpr std::size_t max_lanes = 2'048;

    enum class Kind : std::uint8_t { stream, subtasks, collectives, xpu, others };

    /// Sorts in the order of the page.
    struct Key {
        bool is_last;  ///< it follows the lanes of the NPUs
        std::uint32_t device;
        std::uint32_t stream;
        Kind kind;

        auto operator<=>(const Key&) const = default;
    };

    Lane& lane_of(const Key& key);
    void coarsen(int grain);
    std::string spell(std::int64_t origin_ns) const;
    void write_lanes(PageJson& json, const Labels& labels, std::int64_t origin_ns) const;

    std::map<Key, Lane> lanes_;
    std::size_t slices_ = 0;
    int grain_ = Lane::exact;
    LastingTexts texts_;
    TrackedNames tracked_;
};

}  // namespace npupipe::html
