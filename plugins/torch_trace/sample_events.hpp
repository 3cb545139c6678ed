// The counters of the sampled series, under the vendor's names and in its units.
#pragma once

#include <npupipe/records.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "torch_trace/events.hpp"

namespace npupipe::torch_trace {

struct SampleCounter;

class SampleEvents {
public:
    explicit SampleEvents(Events& events) : events_{events} {}

    /// Does nothing for a table that holds no samples.
    void add(Table table);
    void finish();

private:
    /// An event that the next rows may add to.
    struct Open {
        std::int64_t time_ns = 0;
        std::string name;
        std::map<std::string, double> values;
    };
    using Key = std::pair<const SampleCounter*, std::uint32_t>;  ///< with the device

    void add(const SampleCounter& counter, Table table);
    void write(const Key& key, Open& open);

    Events& events_;
    std::map<Key, Open> open_;
};

}  // namespace npupipe::torch_trace
