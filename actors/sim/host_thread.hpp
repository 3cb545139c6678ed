// A thread of the application: it makes one call after another, and each takes simulated time.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "sim/runtime.hpp"
#include "sim/torch_log.hpp"

namespace npupipe::sim {

/// How far a call got.
struct Progress {
    Time pause;  ///< until the thread goes on, with this call or the next
    bool returned;
};

constexpr Progress resume_in(Time pause) { return {pause, false}; }
constexpr Progress returned(Time pause = 1us) { return {pause, true}; }

/// What it takes to create a stream or a graph. It keeps two users of one stream id apart.
inline constexpr Time creation_time = 1200us;

/// Invoked until it has returned.
using Call = std::function<Progress()>;

class HostThread : public Process {
public:
    HostThread(Runtime& shared, Device& own_device, std::uint32_t id);

    /// In the communication group.
    std::uint32_t rank() const {
        return runtime.scenario.rank < 0 ? device.number() : static_cast<std::uint32_t>(runtime.scenario.rank);
    }
    Time now() const { return runtime.agenda.now(); }

    /// Adds a call to the end of the plan.
    void plan(Call call) { calls_.push_back(std::move(call)); }

    /// Plans a launch, if a task is left to claim. `stream` is looked at when the call is made.
    void plan_task(Task task, Stream* const& stream);
    /// Makes one stream wait for all that another has so far.
    void plan_event(Stream* const& from, Stream* const& to);

    /// Makes these calls next, before those that are planned.
    void interject(const std::vector<Call>& calls) { calls_.insert(calls_.begin(), calls.begin(), calls.end()); }

    /// `stream` is looked at when the call is made, so it may be an element of `streams`.
    Call synchronize(Stream* const& stream);
    std::vector<Call> destroy_streams();
    std::vector<Call> recreate_streams();

    /// Reports the end of an idle stream, and frees its id.
    void destroy(Stream& stream);

    void wake() final;

    Runtime& runtime;
    Device& device;
    HostLog log;
    std::optional<TorchLog> torch;
    std::vector<Stream*> streams;  ///< never resized; the first is the main one

private:
    /// The plan has run out. If this adds nothing, the thread ends.
    virtual void plan_more() = 0;

    Call wait_in(const Type& api, Stream* const& stream);

    std::deque<Call> calls_;
    Call current_;
};

}  // namespace npupipe::sim
