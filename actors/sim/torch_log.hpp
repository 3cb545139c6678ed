// Encodes what torch_npu records of one thread. That thread works off the task queue, which a Python thread fills.
#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>

#include "sim/clocks.hpp"
#include "sim/operation.hpp"
#include "sim/outbox.hpp"
#include "wire/torch_records.hpp"

namespace npupipe::sim {

class TorchLog {
public:
    /// `launches` counts those of the process.
    TorchLog(const Scenario& scenario, Outboxes& outboxes, std::uint32_t thread, std::uint64_t& launches);

    /// Reports an aten operator around the one that asked for a launch, and that the launch has left the queue.
    void begin_launch(const Operation& operation, Time now);
    void begin_launch(std::string_view outer, std::string_view inner, std::string_view shapes, Time now);
    void end_launch(Time now);

    void step(std::uint64_t number, Time begin, Time end);

private:
    using Fields = std::initializer_list<std::pair<std::uint16_t, std::string_view>>;

    void range(Time begin, Time end, Fields fields);
    void mark(wire::TorchMark::Category category, Time time);
    static void put(Outbox& outbox, std::uint16_t type, wire::Bytes fixed, Fields fields);

    Clock clock_;
    Outbox& ranges_;
    Outbox& marks_;
    std::uint32_t thread_;
    std::uint64_t& launches_;
    std::uint64_t launch_ = 0;
};

}  // namespace npupipe::sim
