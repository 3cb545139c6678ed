// The queue from one actor to another, bounded by credit.
#pragma once

#include <concurrentqueue/concurrentqueue.h>

#include <array>
#include <atomic>
#include <cstdint>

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
///
/// Each count has one writer, so that a message costs no atomic exchange beyond the queue's own.
class Edge {
public:
    /// A reader that goes by time order needs every watermark, or what it does would depend on thread timing.
    Edge(Buffer buffer, bool needs_every_watermark)
        : buffer_{buffer}, needs_every_watermark_{needs_every_watermark}, token_{queue_} {}

    // The sender's side.
    /// After a "no", the receiver will see `sender_waits`.
    bool has_room() {
        if (buffer_.drops_when_full || batches() < buffer_.batches) return true;
        sender_waits_.store(true);
        return sent_batches_ - taken_batches_.load() < buffer_.batches;
    }
    /// Whether there is enough in it to wake the receiver before the sender's turn ends.
    bool is_half_full() const { return 2 * batches() >= buffer_.batches; }
    void send(Message::Type type, Watermark time, BatchRef batch);

    // The receiver's side.
    /// The next message, or null.
    Message* peek() { return head_ < head_end_ || fetch() ? &heads_[head_] : nullptr; }
    /// Removes the message that `peek` returned.
    Message pop() {
        Message& message = heads_[head_++];
        if (message.batch) raise(taken_batches_);
        return std::move(message);
    }
    /// Call it after each batch. Whether the sender waits and now has half of the room. It may miss a sender that is
    /// just giving up.
    bool is_worth_waking_sender() {
        if (!sender_waits_.load(std::memory_order_relaxed) || 2 * ++room_given_ < buffer_.batches) return false;
        return sender_waits();
    }
    /// Whether the sender has to be woken, said once. It misses none: of two threads that each write and then read,
    /// one sees the other's write.
    bool sender_waits() {
        room_given_ = 0;
        taken_batches_.fetch_add(0);
        return sender_waits_.load() && sender_waits_.exchange(false);
    }

private:
    static void raise(std::atomic<std::size_t>& count, std::size_t by = 1) {
        count.store(count.load(std::memory_order_relaxed) + by, std::memory_order_release);
    }
    std::size_t batches() const { return sent_batches_ - taken_batches_.load(std::memory_order_acquire); }
    bool should_drop(const Batch& batch) const;
    void enqueue(Message::Type type, Watermark time, BatchRef batch);
    bool fetch();

    Buffer buffer_;
    bool needs_every_watermark_;
    // The queue keeps order only for each producer, and an actor moves between threads. So the edge is the producer.
    moodycamel::ConcurrentQueue<Message> queue_{0};
    moodycamel::ProducerToken token_;
    std::atomic<bool> sender_waits_{false};

    // The sender writes these.
    std::size_t sent_batches_ = 0;
    std::atomic<std::size_t> sent_messages_{0};
    std::uint64_t dropped_ = 0;
    bool owes_watermark_ = false;

    // The receiver writes these.
    std::atomic<std::size_t> taken_batches_{0};
    std::atomic<std::size_t> fetched_messages_{0};
    std::size_t room_given_ = 0;  ///< since the sender began to wait
    std::array<Message, 16> heads_;
    std::size_t head_ = 0;
    std::size_t head_end_ = 0;
};

}  // namespace npupipe::core
