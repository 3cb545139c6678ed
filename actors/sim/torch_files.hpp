// The files in one process's FRAMEWORK folder.
#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "sim/clocks.hpp"
#include "sim/outbox.hpp"
#include "wire/torch_records.hpp"

namespace npupipe::sim {

/// All threads share them, so they hold their records in order of time.
class TorchFiles {
public:
    using Fields = std::initializer_list<std::pair<std::uint16_t, std::string_view>>;

    /// For what is written only when profiling stops.
    static constexpr Time at_stop = Time::max() - Time{1};

    struct Totals {
        std::int64_t allocated = 0;
        std::int64_t active = 0;
        std::int64_t reserved = 0;
    };

    std::uint64_t next_correlation_id() { return launches_++; }
    /// The key of a Python frame. The first use of a name writes it.
    std::uint64_t key_of(std::string_view frame);
    Totals& totals(std::uint32_t device) { return totals_[device]; }

    void put(wire::Feed feed, Time time, wire::Bytes record);
    void put_item(wire::Feed feed, std::uint16_t type, Time time, wire::Bytes fixed, Fields fields = {});
    /// No more records from before this time will come.
    void write_until(Time time, Outboxes& outboxes);

private:
    std::uint64_t launches_ = 0;
    std::map<std::string, std::uint64_t, std::less<>> keys_;
    std::map<std::uint32_t, Totals> totals_;
    std::multimap<Time, std::pair<wire::Feed, std::vector<std::byte>>> pending_;
};

}  // namespace npupipe::sim
