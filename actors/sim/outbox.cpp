#include "sim/outbox.hpp"

namespace npupipe::sim {
namespace {

/// Even if each of these comes twice, fewer than 200 records overtake a late one.
constexpr std::uint64_t most_overtaking = 99;

/// The feed's name in `faults.channels`.
std::string_view fault_channel(wire::Feed feed) {
    switch (feed) {
        case wire::Feed::api:
            return "api";
        case wire::Feed::task_track:
            return "task_track";
        case wire::Feed::xpu_run:
            return "xpu_run";
        case wire::Feed::soc_log:
        case wire::Feed::hwts_log:
            return "soc_log";
        case wire::Feed::ts_track:
            return "ts_track";
        case wire::Feed::pmu:
        case wire::Feed::hwts_pmu:
            return "pmu";
        default:
            return wire::is_torch_feed(feed) ? "none" : "details";
    }
}

}  // namespace

Outbox::Outbox(const wire::Channel& channel, const Scenario::Faults& faults, Random& random)
    : channel_{channel},
      faults_{Choices{faults.channels.c_str()}.contains(fault_channel(channel.feed)) ? faults : Scenario::Faults{}},
      damaging_{faults_.drop + faults_.duplicate + faults_.late + faults_.corrupt > 0},
      random_{random} {}

template <class Predicate>
void Outbox::release_late(Predicate is_due) {
    for (const Late& late : late_) {
        if (is_due(late)) append(late.record);
    }
    std::erase_if(late_, is_due);
}

bool Outbox::put_at_risk(wire::Bytes record) {
    release_late([this](const Late& late) { return late.due <= records_; });
    ++records_;
    if (random_.chance(faults_.drop)) return true;
    if (random_.chance(faults_.corrupt)) {
        for (std::size_t i = 0; i < record.size(); ++i) bytes_.push_back(static_cast<std::byte>(random_.next()));
        return true;
    }
    if (random_.chance(faults_.late)) {
        late_.push_back({{record.begin(), record.end()}, records_ + 1 + random_.below(most_overtaking)});
        return true;
    }
    append(record);
    const bool duplicated = random_.chance(faults_.duplicate);
    if (duplicated) append(record);
    return duplicated;
}

void Outbox::deliver(wire::Collector& collector, bool last) {
    release_late([last](const Late& late) { return last || late.missed_delivery; });
    for (Late& late : late_) late.missed_delivery = true;

    for (wire::Bytes rest = bytes_; !rest.empty();) {
        const std::size_t size = faults_.split_reads ? 1 + random_.below(rest.size()) : rest.size();
        collector.on_data(channel_, rest.first(size));
        rest = rest.subspan(size);
    }
    bytes_.clear();
}

}  // namespace npupipe::sim
