// One launch of an operation, on its way through a stream.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "sim/operation.hpp"
#include "sim/ring.hpp"
#include "sim/truth.hpp"

namespace npupipe::sim {

/// Holds streams back until some tasks have ended: an event, or the start or the end of a graph.
struct Gate {
    std::size_t missing = 1;  ///< tasks that have yet to end
    std::vector<Process*> waiting;
};

/// The fate of the records of a host call. A short task can end before its call has reported them all.
struct CallRecords {
    std::size_t open_calls = 1;  ///< a communication operator makes several
    bool touched = false;
};

/// Where the host describes a kernel's operator.
enum class Description : std::uint8_t { none, node, capture_op_info };

/// A rank's place in a group, and that of the rank to which it sends.
struct Party {
    Name group;
    std::uint32_t local_rank = 0;
    std::uint32_t remote_rank = 0;
    std::uint32_t ranks = 0;
};

/// A task's part in a communication operator.
struct Transfer {
    Name name;
    bool is_master = true;
    std::uint64_t bytes = 0;
    const Party* party = nullptr;  ///< null in the group of all ranks, where each sends to the next
};

struct Task {
    const Operation* operation;
    Description description = Description::none;
    std::shared_ptr<Gate> awaits;  ///< a wait ends after it; any other task begins after it
    std::shared_ptr<Gate> opens;
    std::shared_ptr<CallRecords> call;  ///< that launched it, or its graph
    std::uint32_t model = no_model;     ///< of the graph that it is part of, executes or waits for
    std::uint32_t replay = 0;           ///< 0 unless it is part of a graph
    bool is_in_model = false;           ///< it is part of a graph, or was launched during a model's execution
    const Transfer* transfer = nullptr;
    bool has_own_span = true;  ///< of a transfer. If not, one span lies around all of its operator's
    std::uint16_t mark = 0;    ///< what a mark says
    std::uint64_t index = 0;   ///< of a mark's step or message, or of a transfer's operator
    Time held_back{};          ///< by the device, before it begins
    Time prolonged{};
    /// A kernel that communicates arrives at these gates itself, and waits there: before its work, and after it.
    std::shared_ptr<Gate> meets_first;
    std::shared_ptr<Gate> meets_last;
    /// Of an AI CPU kernel that launches tasks. It is called when the kernel begins.
    std::shared_ptr<std::function<void(const Task&)>> fills_streams;
    std::string_view gap;  ///< the cause of a gap that was made for it to end
    ModelPlace place;

    // Set by the launch.
    std::uint16_t device = 0;  ///< with the kind of device, as in a launch record
    std::uint16_t stream = 0;
    std::uint32_t id = 0;
    std::uint16_t flip_number = 0;  ///< 0 where ids do not wrap
    Time launched{};
    SubmissionRing::Slot slot{};
    bool touched = false;

    bool copies_from_host() const { return operation->kind == Kind::copy && transfer == nullptr; }
    bool communicates() const { return transfer != nullptr || meets_last || fills_streams; }
};

}  // namespace npupipe::sim
