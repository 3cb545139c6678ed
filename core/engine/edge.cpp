#include "engine/edge.hpp"

#include <algorithm>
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
    return batches() >= buffer_.batches + grace;
}

void Edge::send(Message::Type type, Watermark time, BatchRef batch) {
    if (type == Message::Type::batch) {
        if (should_drop(*batch)) {
            if (is_counted(*batch)) dropped_ += batch->size();
            return;
        }
        ++sent_batches_;
        // So that what a reader knows at each batch does not depend on how fast it reads.
        if (std::exchange(owes_watermark_, false)) enqueue(Message::Type::watermark, time, nullptr);
    } else if (type == Message::Type::watermark && !needs_every_watermark_ &&
               sent_messages_.load() - fetched_messages_.load() > max_backlog) {
        owes_watermark_ = true;
        return;
    }
    enqueue(type, time, std::move(batch));
}

void Edge::enqueue(Message::Type type, Watermark time, BatchRef batch) {
    if (!queue_.enqueue(token_, {type, time, std::move(batch), std::exchange(dropped_, 0)})) throw std::bad_alloc{};
    raise(sent_messages_);
}

bool Edge::fetch() {
    // A message is counted after it is enqueued, so one that is counted can be dequeued.
    const std::size_t ready =
        sent_messages_.load(std::memory_order_acquire) - fetched_messages_.load(std::memory_order_relaxed);
    if (ready == 0) return false;
    head_ = 0;
    head_end_ = queue_.try_dequeue_bulk_from_producer(token_, heads_.begin(), std::min(ready, heads_.size()));
    raise(fetched_messages_, head_end_);
    return head_end_ > 0;
}

}  // namespace npupipe::core
