#include "html/overview.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace npupipe::html {
namespace {

/// The type of every task of a communication operator, whose own would be that of a copy or a wait.
constexpr npupipe_text communication{"COMMUNICATION", 13, 0};

std::string hexadecimal(const Members& set) {
    std::string digits;
    for (const std::uint64_t word : {set[1], set[0]}) {
        for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[word >> shift & 0xFU];
    }
    return digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

}  // namespace

void Overview::add(Task task) {
    const npupipe_task& raw = task.raw();
    Key key{false, raw.device, raw.stream, Kind::stream};
    if (task.has(NPUPIPE_TASK_COLLECTIVE) && !task.has(NPUPIPE_TASK_PRIMARY)) {
        key = {false, raw.device, NPUPIPE_NONE, Kind::collectives};
    } else if (!task.has(NPUPIPE_TASK_PRIMARY)) {
        // An outer task only wraps its sub-tasks.
        if (!task.context()) return;
        key.kind = Kind::subtasks;
    } else if (task.has(NPUPIPE_TASK_XPU)) {
        key = {true, raw.device, raw.stream, Kind::xpu};
    }

    // With both ends in order and from 0, no difference of two times overflows.
    const std::int64_t start_ns = std::max<std::int64_t>(task.host_start().time_since_epoch().count(), 0);
    const std::int64_t end_ns = std::max<std::int64_t>(task.host_end().time_since_epoch().count(), start_ns);
    const auto ns = static_cast<std::uint64_t>(end_ns - start_ns);
    const npupipe_text* type = raw.communication == nullptr ? texts_.keep(raw.type) : &communication;
    // A whole communication operator has a number in its name. The tables of operators leave that out, too.
    const bool is_numbered =
        task.has(NPUPIPE_TASK_COLLECTIVE) && raw.communication != nullptr && raw.communication->name != nullptr;
    const npupipe_text* name = texts_.keep(is_numbered ? raw.communication->name : task.raw_name());
    if (lane_of(key).add({start_ns, end_ns, ns, 1, ns, name, type, tracked_.bit_of(name, type)}, grain_)) ++slices_;
    while (slices_ > max_slices) coarsen(grain_ + 1);
}

Lane& Overview::lane_of(const Key& key) {
    if (const auto found = lanes_.find(key); found != lanes_.end()) return found->second;
    return lanes_[lanes_.size() < max_lanes ? key : Key{true, NPUPIPE_NONE, NPUPIPE_NONE, Kind::others}];
}

void Overview::coarsen(int grain) {
    grain_ = std::min(grain, Lane::coarsest);
    slices_ = 0;
    for (auto& [key, lane] : lanes_) {
        lane.coarsen(grain_);
        slices_ += lane.slices().size();
    }
}

std::string Overview::finish(std::size_t room) {
    coarsen(grain_);
    std::int64_t origin_ns = INT64_MAX;
    for (const auto& [key, lane] : lanes_) origin_ns = std::min(origin_ns, lane.slices().front().start_ns);

    // This ends: at the coarsest grain a lane is one slice.
    while (true) {
        std::string json = spell(origin_ns);
        if (json.size() <= room || grain_ == Lane::coarsest) return json;
        // A grain that merges next to nothing is not worth spelling.
        const std::size_t too_many = slices_ - slices_ / 16;
        while (slices_ >= too_many && grain_ < Lane::coarsest) coarsen(grain_ + 1);
    }
}

std::string Overview::spell(std::int64_t origin_ns) const {
    // Without bins, every task shows its own name.
    const std::vector<Slice> tracked = grain_ == Lane::exact ? std::vector<Slice>{} : tracked_.slices();
    Labels labels;
    for (const Slice& slice : tracked) labels.add(slice);
    for (const auto& [key, lane] : lanes_) {
        for (const Slice& slice : lane.slices()) labels.add(slice);
    }
    PageJson json;
    json.open("", '{');
    lanes_.empty() ? json.literal(R"("origin":)", "null") : json.digits(R"("origin":)", origin_ns);
    json.number(R"("grain":)", grain_ == Lane::exact ? 0 : std::uint64_t{1} << grain_);
    json.literal(R"("labels":)", labels.list());
    json.number(R"("names_left_out":)", labels.names_left_out());
    json.open(R"("tracked":)", '[');
    for (const Slice& slice : tracked) json.number("", labels.number(slice));
    json.close(']');
    json.boolean(R"("tracks_all":)", tracked_.has_all());
    write_lanes(json, labels, origin_ns);
    json.close('}');
    return std::string{json.take()};
}

void Overview::write_lanes(PageJson& json, const Labels& labels, std::int64_t origin_ns) const {
    constexpr std::array kinds{"stream", "subtasks", "collectives", "xpu", "others"};
    std::map<Members, std::size_t> places;
    std::vector<Members> sets;
    json.open(R"("lanes":)", '[');
    for (const auto& [key, lane] : lanes_) {
        json.open("", '{');
        json.string(R"("kind":)", kinds[static_cast<std::size_t>(key.kind)]);
        json.id_or_null(R"("device":)", key.device);
        json.id_or_null(R"("stream":)", key.stream);
        json.open(R"("slices":)", '[');
        std::int64_t previous_ns = origin_ns;
        for (const Slice& slice : lane.slices()) {
            json.integer("", slice.start_ns - std::exchange(previous_ns, slice.end_ns));
            json.integer("", slice.end_ns - slice.start_ns);
            json.number("", labels.number(slice));
            json.number("", slice.count);
            if (slice.count == 1) continue;
            const auto [entry, is_new] = places.try_emplace(slice.members, sets.size());
            if (is_new) sets.push_back(slice.members);
            json.number("", slice.busy_ns);
            json.number("", entry->second);
        }
        json.close(']');
        json.close('}');
    }
    json.close(']');
    json.open(R"("sets":)", '[');
    for (const Members& set : sets) json.string("", hexadecimal(set));
    json.close(']');
}

}  // namespace npupipe::html
