#include "torch/queue_spans.hpp"

namespace npupipe::actors {

QueueSpans::QueueSpans(TorchFile marks, TorchOutput& output)
    : marks_{std::move(marks)},
      output_{output},
      level_{output.outlet().names().intern("queue")},
      bare_enqueue_{output.outlet().names().intern("Enqueue")},
      dequeued_(output.wants_details() && marks_.is_open() ? look_ahead : 0) {}

QueueSpans::Names QueueSpans::names_of(std::string_view name) {
    if (const auto known = names_.find(name); known != names_.end()) return known->second;
    const Names names{output_.name_of(std::string{"Enqueue@"}.append(name)),
                      output_.name_of(std::string{"Dequeue@"}.append(name))};
    return names_.emplace(core::view(output_.name_of(name)), names).first->second;
}

[[gnu::flatten, gnu::noinline]] bool QueueSpans::read() {
    using Wire = wire::TorchMark;
    if (dequeued_.empty()) return false;
    core::Account& account = output_.outlet().account();
    while (const std::optional<TorchMark> mark = marks_.next_mark()) {
        if (mark->category > Wire::dequeue_end) continue;
        const Names names = names_of(mark->name);
        const bool is_enqueue = mark->category < Wire::dequeue_start;
        const std::pair key{mark->thread, is_enqueue ? names.enqueue : names.dequeue};
        if (mark->category == Wire::enqueue_start || mark->category == Wire::dequeue_start) {
            if (open_.size() == max_open) {
                account.note(core::reason::torch_limit, 1, {.detail = marks_.path()});
            } else if (!open_.insert_or_assign(key, mark->time_ns).second) {
                account.note(core::reason::torch_mark_unpaired);
            }
            continue;
        }
        const auto start = open_.find(key);
        if (start == open_.end()) {
            account.note(core::reason::torch_mark_unpaired);
            continue;
        }
        paired_.push_back({std::min(start->second, mark->time_ns), mark->time_ns, mark->correlation_id,
                           is_enqueue ? nullptr : names.dequeue, mark->thread, mark->process});
        open_.erase(start);
        if (!is_enqueue) dequeued_[mark->correlation_id % look_ahead] = {mark->correlation_id, names.enqueue};
        return true;
    }
    account.note(core::reason::torch_mark_unpaired, open_.size());
    open_.clear();
    return false;
}

bool QueueSpans::write_next() {
    if (paired_.empty() && !read()) return false;
    Paired first = paired_.pop_front();
    if (first.name == nullptr) {
        const Dequeued& dequeue = dequeued_[first.id % look_ahead];
        const auto is_known = [&] { return dequeue.id == first.id && dequeue.enqueue != nullptr; };
        while (!is_known() && paired_.size() < look_ahead && read()) continue;
        first.name = is_known() ? dequeue.enqueue : bare_enqueue_;
    }
    const npupipe_span span{.start_ns = first.start_ns,
                            .end_ns = first.end_ns,
                            .name = first.name,
                            .level = level_,
                            .thread = first.thread};
    output_.add_span(span, first.process).id = first.id;
    return true;
}

void QueueSpans::write_until(std::int64_t time_ns) {
    while ((!paired_.empty() || read()) && paired_.front().end_ns <= time_ns) write_next();
}

}  // namespace npupipe::actors
