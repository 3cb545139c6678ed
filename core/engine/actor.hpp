// What the engine asks of a source, a transform or a sink.
#pragma once

#include <npupipe/plugin.h>

#include <chrono>
#include <cstdint>
#include <limits>

#include "record/batch.hpp"

namespace npupipe::core {

/// Approximate ns since the Unix epoch. An actor that has passed a watermark expects no more records from before it.
using Watermark = std::int64_t;
inline constexpr Watermark start_of_time = std::numeric_limits<Watermark>::min();
inline constexpr Watermark end_of_time = std::numeric_limits<Watermark>::max();

/// What an actor has left after a call of `work`.
enum class Work : std::uint8_t {
    more,  ///< call again, before any further input
    idle,  ///< nothing until input arrives or it is woken
    done,  ///< a source's data has ended
};

/// The engine calls an actor from one thread at a time, and only while its outputs have room. No call may wait for
/// another actor. An exception fails the run, in the actor's name.
class Actor {
public:
    Actor() = default;
    Actor(const Actor&) = delete;
    Actor& operator=(const Actor&) = delete;
    virtual ~Actor() = default;

    /// Whether a transform reads the framework's spans, which are made only if something does. Unless a sink wants
    /// them too, it gets none of the task queue, and operators without their details.
    virtual bool reads_framework_spans() const { return false; }

    virtual void on_batch(BatchRef /*batch*/) {}

    /// All inputs have passed `time`, which is end_of_time once they have ended.
    /// Returns the watermark to pass on; an actor that holds records back returns an earlier one.
    virtual Watermark on_watermark(Watermark time) { return time; }

    /// Does a bounded piece of work that needs no input: a source reads, a transform releases what it held.
    virtual Work work() { return Work::idle; }

    /// Tells a source to wind down. It goes on getting `work` calls until it is done.
    virtual void on_stop() {}

    /// All that the sources had at the time of a flush has arrived. `work` runs until idle before the flush passes on.
    virtual void on_flush() {}

    /// No more batches will come. `work` then runs until idle, so that a long result can go out as there is room for
    /// it.
    virtual void on_inputs_ended() {}

    /// The last call, after the inputs have ended and `work` is idle or done.
    virtual void finish(npupipe_ending /*ending*/) {}
};

}  // namespace npupipe::core
