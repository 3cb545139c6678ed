// The queue from one actor to another, bounded by credit.
#pragma once

#include <concurrentqueue/concurrentqueue.h>

#include <atomic>
#include <cstdint>
#include <optional>

#include "engine/actor.hpp"
#include "engine/plan.hpp"

namespace npupipe::core {

struct Message {
    enum class Type : std::uint8_t { batch, watermark, flush, end, cut_short };

    Type type = Type::batch;
    Watermark time = start_of_time;  ///< the sender's watermark
    BatchRef batch;
    std::uint64_t dropped_before = 0;  ///< records that a full buffer dropped since the previous message
};

/// Whether the ledger counts a batch's records. Those that only describe the run it does not.
inline bool is_counted(const Batch& batch) {
    return !batch.holds<npupipe_capture>() && !batch.holds<npupipe_loss>() && batch.kind() < first_control_kind;
}

/// One thread at a time sends, and one at a time receives. Each batch takes a credit; other messages take none.
class Edge {
public:
    /// A reader that goes by time order needs every watermark, or what it does would depend on thread timing.
    Edge(Buffer buffer, bool needs_every_watermark)
        : buffer_{buffer}, needs_every_watermark_{needs_every_watermark}, token_{queue_} {}

    // The sender's side.
    bool has_room() const { return buffer_.drops_when_full || batches_.load() < buffer_.batches; }
    void send(Message message);

    // The receiver's side.
    /// The next message, or null.
    Message* peek();
    /// Removes the message that `peek` returned. Returns whether that gave a sender without room some.
    bool pop(Message& message);

private:
    bool should_drop(const Batch& batch) const;
    void enqueue(Message message);

    Buffer buffer_;
    bool needs_every_watermark_;
    // The queue keeps order only for each producer, and an actor moves between threads. So the edge is the producer.
    moodycamel::ConcurrentQueue<Message> queue_{0};
    moodycamel::ProducerToken token_;
    std::atomic<std::size_t> batches_{0};
    std::atomic<std::size_t> messages_{0};
    std::uint64_t dropped_ = 0;
    bool owes_watermark_ = false;
    std::optional<Message> head_;
};

}  // namespace npupipe::core
