#include "engine/edge.hpp"

#include <new>
#include <utility>

namespace npupipe::core {
namespace {

/// What may pile up, beyond the credit, in front of a reader that has stalled.
constexpr std::size_t max_backlog = 1024;

}  // namespace

bool Edge::should_drop(const Batch& batch) const {
    if (!buffer_.drops_when_full || batch.holds<npupipe_capture>() || batch.holds<npupipe_table>()) return false;
    if (batch.kind() >= first_control_kind) return false;
    const std::size_t grace = batch.holds<npupipe_loss>() ? max_backlog : 0;
    return batches_.load() >= buffer_.batches + grace;
}

void Edge::send(Message message) {
    if (message.type == Message::Type::batch) {
        if (should_drop(*message.batch)) {
            if (is_counted(*message.batch)) dropped_ += message.batch->size();
            return;
        }
        ++batches_;
        // So that what a reader knows at each batch does not depend on how fast it reads.
        if (std::exchange(owes_watermark_, false)) enqueue({Message::Type::watermark, message.time});
    } else if (message.type == Message::Type::watermark && !needs_every_watermark_ && messages_.load() > max_backlog) {
        owes_watermark_ = true;
        return;
    }
    enqueue(std::move(message));
}

void Edge::enqueue(Message message) {
    message.dropped_before = std::exchange(dropped_, 0);
    if (!queue_.enqueue(token_, std::move(message))) throw std::bad_alloc{};
    ++messages_;
}

Message* Edge::peek() {
    // A message is counted after it is enqueued, so one that is counted can be dequeued.
    if (!head_ && messages_.load() > 0) {
        queue_.try_dequeue_from_producer(token_, head_.emplace());
        --messages_;
    }
    return head_ ? &*head_ : nullptr;
}

bool Edge::pop(Message& message) {
    message = std::move(*head_);
    head_.reset();
    return message.type == Message::Type::batch && batches_.fetch_sub(1) == buffer_.batches;
}

}  // namespace npupipe::core
