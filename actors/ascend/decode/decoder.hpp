// Turns the channels of one side of a capture into batches, a stretch of time after another.
#pragma once

#include <memory>

#include "capture/byte_source.hpp"
#include "engine/actor.hpp"
#include "wire/channel.hpp"

namespace npupipe::actors {

class Decoder {
public:
    Decoder() = default;
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;
    virtual ~Decoder() = default;

    virtual bool wants(const wire::Channel& channel) const = 0;
    virtual void add(const wire::Channel& channel, std::unique_ptr<ByteSource> source) = 0;

    /// The time up to which the next batch of every channel is in hand: end_of_time when that is all that is left.
    /// `horizon` is the time up to which channels that are dry have delivered everything.
    virtual core::Watermark safe_until(core::Watermark horizon) = 0;

    /// Emits the records up to a time that is safe.
    virtual void decode(core::Watermark until) = 0;
};

}  // namespace npupipe::actors
