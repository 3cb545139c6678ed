// Encodes the host's records. Each function returns whether a fault hit one of those that it wrote.
#pragma once

#include <array>

#include "sim/chip.hpp"
#include "sim/clocks.hpp"
#include "sim/outbox.hpp"
#include "sim/task.hpp"
#include "wire/device_table_records.hpp"

namespace npupipe::sim {

/// The vendor's words. An aging record describes one execution, and an unaging one something that lasts, such as a
/// model.
enum class Lifetime : bool { unaging, aging };

inline constexpr std::uint16_t no_stream = 0xFFFF;

/// The records of one thread.
class HostLog {
public:
    HostLog(const Scenario& scenario, Outboxes& outboxes, std::uint32_t thread);

    bool span(const Type& type, Time begin, Time end, std::uint64_t item = 0, Lifetime lifetime = Lifetime::aging);
    bool model_event(const Type& type, Time time, std::uint32_t model, std::uint32_t request, Lifetime lifetime);
    bool launch_record(const Task& task, Lifetime lifetime);

    /// What is reported inside an operator's node: contexts and, at level 1, basic info and tensors.
    bool node_details(const Operation& kernel, Time time, Lifetime lifetime);

    /// The runtime describes a copy only when it reports its own calls.
    bool copy(const Task& task);

    bool captured_kernel(const Task& task);
    /// With `no_stream` for both streams, it says that the graph was destroyed.
    bool captured_stream(Time time, std::uint16_t device, std::uint32_t model, std::uint16_t graph_stream,
                         std::uint16_t original_stream);

    bool xpu_run(const Task& task, Time start, Time end);

    /// What is reported inside the node of a communication operator, and inside the span of one of its tasks.
    bool collective_details(const Name& type, std::uint64_t elements, Time time, const Name& group = name::world);
    bool transfers(const Task& task, std::uint32_t rank, Time time);

    /// An mstx mark or range. With a `mark` of 0, it is a range of the older interface.
    void message(std::uint64_t mark, std::string_view text, Time begin, Time end);
    void model_name(std::uint32_t model, Time time);
    void fusion(const Operation& first, const Operation& second, Time time);
    /// The header is filled in here.
    void allocation(wire::TaskMemoryInfo change, Time time);

    wire::ExpandStreamSpec expand_stream_spec() const;

private:
    template <class Record>
    Record start_record(const Type& type, Time time) const;
    Outbox& outbox(wire::Feed feed, Lifetime lifetime);

    const Chip& chip_;
    Clock clock_;
    bool detailed_;
    bool has_attributes_;
    bool has_ai_cpu_collectives_;  ///< their group is reported at level 0 too
    std::uint32_t ranks_;
    std::uint32_t thread_;
    Outboxes& outboxes_;
    std::array<std::array<Outbox*, 2>, static_cast<std::size_t>(wire::last_feed) + 1>
        found_{};  ///< by feed and lifetime
};

}  // namespace npupipe::sim
