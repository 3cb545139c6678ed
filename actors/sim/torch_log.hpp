// Encodes what torch_npu records. Each launching thread works off a task queue, which a Python thread fills.
#pragma once

#include <initializer_list>
#include <map>
#include <string_view>
#include <utility>

#include "sim/clocks.hpp"
#include "sim/operation.hpp"
#include "sim/outbox.hpp"
#include "wire/torch_records.hpp"

namespace npupipe::sim {

/// The two files of a process. All threads share them, so they hold their records in order of time.
class TorchFiles {
public:
    using Fields = std::initializer_list<std::pair<std::uint16_t, std::string_view>>;

    std::uint64_t next_correlation_id() { return launches_++; }

    void put(wire::Feed feed, Time time, wire::Bytes fixed, Fields fields);
    /// No more records from before this time will come.
    void write_until(Time time, Outboxes& outboxes);

private:
    std::uint64_t launches_ = 0;
    std::multimap<Time, std::pair<wire::Feed, std::vector<std::byte>>> pending_;
};

/// The records of one launching thread, and of the Python thread that is `torch.lead` ahead of it.
class TorchLog {
public:
    TorchLog(const Scenario& scenario, TorchFiles& files, std::uint32_t thread);

    /// Reports an aten operator around the range that queued a launch, and that the launch has left the queue.
    void begin_launch(const Operation& operation, Time now);
    void begin_launch(std::string_view outer, std::string_view inner, std::string_view shapes, Time now);
    void end_launch(Time now);

    /// Reports a user's range around a graph's replay, which does not pass through the queue.
    void replay(Time begin, Time end);
    void step(std::uint64_t number, Time begin, Time end);

private:
    void range(std::uint32_t thread, Time begin, Time end, TorchFiles::Fields fields);
    void mark(wire::TorchMark::Category category, Time time);

    Clock clock_;
    Time lead_;
    TorchFiles& files_;
    std::uint32_t thread_;
    std::uint32_t python_thread_;
    // Of the launch that is under way.
    std::uint64_t correlation_id_ = 0;
    std::string_view name_;
};

}  // namespace npupipe::sim
