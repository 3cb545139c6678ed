// Gathers each channel's records until the end of a slice of time, and damages them as the scenario asks.
#pragma once

#include <map>
#include <vector>

#include "sim/random.hpp"
#include "sim/scenario.hpp"
#include "wire/collector.hpp"

namespace npupipe::sim {

class Outbox {
public:
    Outbox(const wire::Channel& channel, const Scenario::Faults& faults, Random& random);

    /// Returns whether a fault hit the record.
    bool put(wire::Bytes record) {
        if (damaging_) return put_at_risk(record);
        append(record);
        return false;
    }

    /// The same for a flip, which has one more way to be lost.
    bool put_flip(wire::Bytes record) { return random_.chance(faults_.lost_flips) || put(record); }

    /// A late record misses one delivery at most, and none if this is the `last`.
    void deliver(wire::Collector& collector, bool last);

private:
    struct Late {
        std::vector<std::byte> record;
        std::uint64_t due;  ///< as a value of `records_`
        bool missed_delivery = false;
    };

    void append(wire::Bytes record) { bytes_.insert(bytes_.end(), record.begin(), record.end()); }
    bool put_at_risk(wire::Bytes record);
    template <class Predicate>
    void release_late(Predicate is_due);

    wire::Channel channel_;
    Scenario::Faults faults_;  ///< none if the channel is spared
    bool damaging_;
    Random& random_;
    std::vector<std::byte> bytes_;
    std::vector<Late> late_;
    std::uint64_t records_ = 0;
};

class Outboxes {
public:
    explicit Outboxes(const Scenario& scenario)
        : faults_{scenario.faults}, random_{scenario.seed, Random::Purpose::faults} {}

    Outbox& operator[](const wire::Channel& channel) {
        return boxes_.try_emplace(channel, channel, faults_, random_).first->second;
    }

    void deliver(wire::Collector& collector, bool last) {
        for (auto& box : boxes_) box.second.deliver(collector, last);
    }

private:
    Scenario::Faults faults_;
    Random random_;  ///< not the workload's, so that faults never change what runs
    std::map<wire::Channel, Outbox> boxes_;
};

}  // namespace npupipe::sim
