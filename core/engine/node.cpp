#include "engine/node.hpp"

#include <fmt/core.h>
#include <npupipe/records.hpp>

#include <algorithm>
#include <utility>

#include "engine/run.hpp"
#include "ledger/loss_records.hpp"

namespace npupipe::core {
namespace {

/// After this many steps a node lets the others have its thread.
constexpr int steps_per_turn = 32;

/// In a live run, a sink holds a row for at most this long before it is in its file.
constexpr std::chrono::milliseconds live_file_delay{200};

}  // namespace

Node::Node(Run& run, const PlannedComponent& component, std::size_t stage)
    : run_{run},
      name_{component.name},
      role_{component.type->role},
      kinds_{component.type->kinds},
      forwards_{(component.type->consumes & timed_records) == 0},
      is_first_stage_{stage == 0},
      is_last_stage_{stage + 1 >= component.type->stages.size()},
      type_{component.type},
      inbox_{is_first_stage_ && component.type->reads_in_time_order},
      work_{role_ == Role::source ? Work::more : Work::idle} {}

void Node::read_from(Node& sender, const Buffer& buffer) {
    sender.outputs_.push_back({std::make_unique<Edge>(buffer, is_first_stage_ && type_->reads_in_time_order), this});
    inbox_.add(*sender.outputs_.back().edge, [&sender] { sender.wake(); });
}

void Node::set_actor(std::unique_ptr<Actor> actor, Outputs::SinkFiles* files) {
    actor_ = std::move(actor);
    files_ = files;
    reads_framework_spans_ = actor_->reads_framework_spans();
}

void Node::discard_actor() {
    timer_.reset();
    actor_.reset();
    type_.reset();
}

// ---- Scheduling ----

void Node::wake() {
    if (run_.has_started() && wakeups_.add()) schedule();
}

// The run lasts until every node has ended, and a node that has ended is never scheduled.
void Node::schedule() {
    run_.executor()->post([this] { take_turn(); });
}

[[gnu::flatten]] void Node::take_turn() {
    const std::uint64_t seen = wakeups_.begin_turn();
    int steps = 0;
    while (steps < steps_per_turn && !ended_ && step()) ++steps;
    for (Output& output : outputs_) {
        if (std::exchange(output.owes_wakeup, false)) output.reader->wake();
    }
    inbox_.wake_senders();
    if (ended_) {
        const std::shared_ptr<Run> alive = run_.shared_from_this();
        discard_actor();
        run_.on_ended(*this);
    } else if (steps == steps_per_turn || wakeups_.end_turn(seen)) {
        schedule();
    }
}

bool Node::step() {
    bool stepped = true;
    try {
        stepped = try_step();
        publish_losses();
    } catch (const std::exception& error) {
        fail(error.what());
    } catch (...) {
        fail("threw something that is no std::exception");
    }
    if (std::exchange(readers_to_wake_, false)) {
        for (Output& output : outputs_) {
            // Waking a thread takes as long as working on a small batch, so a reader is woken for several at once.
            output.owes_wakeup = !output.edge->is_half_full() || output.reader->wakeups_.seems_awake();
            if (!output.owes_wakeup) output.reader->wake();
        }
    }
    return stepped;
}

// ---- The actor's life ----

bool Node::try_step() {
    if (run_.is_abandoned()) {
        if (actor_ && run_.missed_deadline()) fail("did not finish within the deadline of the stop");
        ended_ = true;
        return true;
    }
    if (role_ == Role::source && actor_ && follow_requests()) return true;

    for (const Output& output : outputs_) {
        if (actor_ && !output.edge->has_room()) return false;
    }

    if (work_ == Work::idle && actor_ && work_requested_.load() && work_requested_.exchange(false)) work_ = Work::more;
    if (work_ == Work::more) {
        do_work();
    } else if (flushing_) {
        pass_flush();
    } else if (role_ == Role::transform && actor_ && inbox_.has_ended() && !std::exchange(inputs_ended_, true)) {
        actor_->on_inputs_ended();
        work_ = Work::more;
    } else if (role_ == Role::source ? work_ == Work::done : inbox_.has_ended()) {
        finish();
    } else if (std::optional<Message> message = inbox_.take()) {
        receive(*message);
    } else {
        return false;
    }
    return true;
}

/// A source acts on a flush or a stop even without room, so that a slow reader cannot hold up the others.
[[gnu::noinline]] bool Node::follow_requests() {
    if (flushes_seen_ != run_.flushes_requested()) {
        flushes_seen_ = run_.flushes_requested();
        actor_->on_flush();
        pass_flush();
        return true;
    }
    if (run_.is_stopping() && !std::exchange(stopping_, true) && work_ != Work::done) {
        actor_->on_stop();
        work_ = Work::more;
        return true;
    }
    return false;
}

void Node::do_work() {
    if (files_due_ && std::chrono::steady_clock::now() >= *files_due_) {
        files_due_.reset();
        actor_->on_flush();  // of this sink alone: a flush of the whole run would change the order of rows
    }
    const Watermark before = sent_;
    work_ = actor_->work();
    // Two readers in time order could each wait for the source that the other holds up, if a source could fill an edge
    // without moving on.
    if (role_ == Role::source && readers_to_wake_ && sent_ == before && before != end_of_time) advance(before + 1);
}

void Node::receive(Message& message) {
    if (message.dropped_before > 0) {
        account_.in += message.dropped_before;
        account_.drop(reason::buffer_full, message.dropped_before, {.time_ns = std::max<Watermark>(received_, 0)});
        publish_losses();
    }
    if (message.batch) {
        const std::size_t count = is_counted(*message.batch) ? message.batch->size() : 0;
        if (is_first_stage_) account_.in += count;
        if (actor_) {
            deliver(std::move(message.batch));
        } else {
            account_.drop(reason::after_failure, count);
        }
        return;
    }
    flushing_ = inbox_.take_flush();
    if (!actor_) return;
    if (inbox_.watermark() > received_) {
        received_ = inbox_.watermark();
        advance(actor_->on_watermark(received_));
    }
    if (flushing_) actor_->on_flush();
    work_ = Work::more;
}

void Node::deliver(BatchRef batch) {
    if (files_ != nullptr && batch->kind() == NPUPIPE_KIND_TABLE) {
        for (const Table table : npupipe::Batch<Table>{batch->view()}) {
            if (table.row_count() > 0) files_->on_table(table.name());
        }
    }
    if (files_ != nullptr && run_.is_live() && !files_due_) {
        files_due_ = std::chrono::steady_clock::now() + live_file_delay;
        wake_after(live_file_delay);
    }
    actor_->on_batch(std::move(batch));
}

[[gnu::noinline]] void Node::pass_flush() {
    flushing_ = false;
    publish_losses();
    send(Message::Type::flush);
    run_.on_flushed(*this);
}

[[gnu::noinline]] void Node::finish() {
    cut_short_ |= inbox_.was_cut_short();
    if (actor_) actor_->finish(cut_short_ ? NPUPIPE_CUT_SHORT : NPUPIPE_ENDED);
    if (files_ != nullptr) files_->is_whole = !cut_short_;
    actor_.reset();
    end();
    ended_ = true;
}

/// The node goes on without its actor, emptying its inputs so that their other readers can finish.
[[gnu::noinline]] void Node::fail(std::string_view cause) {
    const std::string message = fmt::format("{}: {}", name_, cause);
    actor_.reset();
    work_ = role_ == Role::source ? Work::done : Work::idle;
    cut_short_ = true;
    if (run_.add_error(message)) account_.note(reason::component_failed, 1, {.detail = name_});
    end();
    run_.on_failed(*this);
}

void Node::end() {
    publish_losses();
    send(cut_short_ ? Message::Type::cut_short : Message::Type::end);
    outputs_closed_ = true;
}

// ---- The outlet ----

// NOLINTBEGIN(misc-no-recursion): a pipeline has no cycles
bool Node::reaches(const std::function<bool(const Node&)>& test) const {
    return std::any_of(outputs_.begin(), outputs_.end(), [&](const Output& output) {
        const Node& reader = *output.reader;
        return test(reader) || (reader.forwards_ && reader.reaches(test));
    });
}
// NOLINTEND(misc-no-recursion)

bool Node::is_wanted(npupipe_kind kind) const {
    return reaches([&](const Node& reader) { return (reader.kinds_ >> kind & 1U) != 0; });
}

bool Node::are_framework_spans_analysed() const {
    return reaches([](const Node& reader) { return reader.reads_framework_spans_; });
}

std::shared_ptr<Executor> Node::executor() const { return run_.executor(); }

Names& Node::names() { return run_.names(); }

BatchPool& Node::pool() { return run_.pool(); }

void Node::send(Message::Type type, BatchRef batch) {
    if (outputs_closed_ || outputs_.empty()) return;
    for (std::size_t i = 0; i + 1 < outputs_.size(); ++i) outputs_[i].edge->send(type, sent_, batch);
    outputs_.back().edge->send(type, sent_, std::move(batch));
    readers_to_wake_ = true;
}

[[gnu::flatten]] void Node::emit(BatchRef batch) {
    if (batch->size() == 0) return;
    if (is_last_stage_ && is_counted(*batch)) account_.out += batch->size();
    send(Message::Type::batch, std::move(batch));
}

void Node::advance(Watermark time) {
    if (time <= sent_) return;
    sent_ = time;
    send(Message::Type::watermark);
}

void Node::publish_losses() {
    if (account_.is_settled()) return;
    BatchRef losses = loss_records(account_.settle(), pool(), names());
    if (role_ != Role::sink) {
        emit(std::move(losses));
    } else if (actor_ && losses->size() > 0) {
        actor_->on_batch(std::move(losses));  // what its own buffer dropped
    }
}

void Node::set_progress(std::uint64_t done, std::uint64_t total) {
    done_.store(done);
    total_.store(total);
}

void Node::cut_short() {
    if (std::exchange(cut_short_, true)) return;
    account_.note(reason::interrupted, 1, {.detail = name_});
    run_.on_interrupted();
}

void Node::wake_after(std::chrono::nanoseconds delay) { timer_ = run_.executor()->post_after(delay, waker()); }

std::function<void()> Node::waker() {
    return [this, run = run_.weak_from_this()] {
        if (const std::shared_ptr<Run> alive = run.lock()) {
            work_requested_.store(true);
            wake();
        }
    };
}

}  // namespace npupipe::core
