#include "sim/stream.hpp"

#include <utility>

#include "wire/device_records.hpp"

namespace npupipe::sim {
namespace {

using Step = TaskLog::Step;

/// From a launch on an idle stream to its begin. Some calls take longer to return, so a begin can precede its launch
/// record.
constexpr Time dispatch_time = 3us;
/// Several ticks, so that a flip falls strictly between two tasks.
constexpr Time task_gap = 400ns;
/// A sub-task lies this far inside its task.
constexpr Time subtask_margin = 1us;

}  // namespace

void Stream::reset(std::uint32_t first_task_id) {
    ring_ = SubmissionRing{setup_.depth};
    executed_ = {};
    next_id_ = first_task_id;
    flip_number_ = 0;
}

void Stream::number(Task& task) {
    task.device = setup_.device;
    task.stream = id_;
    task.touched |= flip_launch_hit_;
    if (setup_.shared_ids != nullptr) {
        task.id = (*setup_.shared_ids)++ & 0x7FFFFFFFU;
        return;
    }
    if (owes_flip()) {
        next_id_ = 0;
        ++flip_number_;
    }
    task.id = next_id_++;
    task.flip_number = flip_number_;
}

bool Stream::allocate(Task& task) {
    std::optional slot = ring_.allocate(task.operation->entries);
    if (!slot) {
        ring_.recycle(executed_);
        slot = ring_.allocate(task.operation->entries);
    }
    if (!slot) return false;
    task.slot = *slot;
    number(task);
    return true;
}

void Stream::submit(Task task) {
    if (ring_.commit(task.slot)) ring_.recycle(executed_);
    enqueue(std::move(task));
}

void Stream::enqueue(Task task) {
    if (idle()) continue_with(Step::begin, setup_.random.around(dispatch_time));
    queue_.push_back(std::move(task));
}

Task Stream::destroy(const Operation& flip) {
    Task task{.operation = &flip,
              .device = setup_.device,
              .stream = id_,
              .id = wire::TsTrack::stream_destroyed,
              .flip_number = wire::TsTrack::stream_destroyed,
              .launched = setup_.agenda.now()};
    log_flip(task);
    return task;
}

void Stream::wake() {
    if (std::exchange(is_meeting_, false)) return work();
    if (step_ == Step::begin) return begin();
    if (step_ == Step::end) return end();

    const Operation& operation = *run_->task.operation;
    if (step_ == Step::subtask_end && must_meet_at(run_->task.meets_last)) return;
    setup_.log.log(step_, *run_, setup_.agenda.now());
    if (step_ == Step::subtask_begin) {
        run_->began = setup_.agenda.now();
        continue_with(Step::subtask_end, setup_.random.around(operation.duration / operation.contexts) +
                                             run_->task.prolonged / operation.contexts);
    } else {
        const bool more = ++run_->context < operation.contexts;
        continue_with(more ? Step::subtask_begin : Step::end, setup_.random.around(subtask_margin));
    }
}

void Stream::begin() {
    Task& task = queue_.front();
    const Operation& operation = *task.operation;
    if (operation.kind == Kind::flip) {
        log_flip(task);
        return next_task();
    }
    if (!operation.is_wait() && must_wait_for(task.awaits.get())) return;
    if (task.held_back > 0ns) return continue_with(Step::begin, std::exchange(task.held_back, 0ns));

    task.touched |= device_flip_hit_;
    run_.emplace(Run{task, setup_.agenda.now()});
    setup_.log.log(Step::begin, *run_, run_->began);
    if (task.fills_streams) (*task.fills_streams)(task);
    is_meeting_ = must_meet_at(task.meets_first);
    if (!is_meeting_) work();
}

void Stream::work() {
    const Task& task = run_->task;
    const Operation& operation = *task.operation;
    if (operation.contexts > 0) return continue_with(Step::subtask_begin, setup_.random.around(subtask_margin));
    step_ = Step::end;
    if (!must_wait_for(task.awaits.get()))
        continue_with(Step::end, setup_.random.around(operation.duration) + task.prolonged);
}

void Stream::end() {
    if (must_meet_at(run_->task.meets_last)) return;
    setup_.log.log(Step::end, *run_, setup_.agenda.now());
    open(run_->task.opens.get());
    next_task();
}

void Stream::open(Gate* gate) {
    if (gate == nullptr || --gate->missing > 0) return;
    for (Process* stream : gate->waiting) setup_.agenda.wake_in(task_gap, *stream);
}

bool Stream::must_meet_at(std::shared_ptr<Gate>& gate) {
    const std::shared_ptr<Gate> meeting = std::exchange(gate, nullptr);
    open(meeting.get());
    return must_wait_for(meeting.get());
}

void Stream::log_flip(Task& flip) {
    flip.touched = false;
    Run run{flip, setup_.agenda.now()};
    setup_.log.log(Step::begin, run, run.began);
    device_flip_hit_ = flip.touched;
}

void Stream::next_task() {
    executed_ = queue_.front().slot;
    run_.reset();
    queue_.pop_front();
    if (!idle()) continue_with(Step::begin, setup_.random.around(task_gap));
}

void Stream::continue_with(Step step, Time delay) {
    step_ = step;
    setup_.agenda.wake_in(delay, *this);
}

bool Stream::must_wait_for(Gate* gate) {
    if (gate == nullptr || gate->missing == 0) return false;
    gate->waiting.push_back(this);
    return true;
}

}  // namespace npupipe::sim
