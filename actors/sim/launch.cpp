#include "sim/launch.hpp"

#include <utility>

namespace npupipe::sim {
namespace {

/// Each span lies this far inside the one around it: ACL, node, runtime.
constexpr Time nesting = 300ns;
/// How often a launch tries again while the queue is full.
constexpr Time spin_time = 10us;

}  // namespace

Launch::Launch(HostThread& thread, Stream* const& stream, Task task)
    : thread_{thread}, stream_{stream}, task_{std::move(task)} {
    if (!task_.call) task_.call = std::make_shared<CallRecords>();
}

Launch::Launch(HostThread& thread, Stream* const& stream, Task execute, Task wait, std::uint32_t step)
    : Launch{thread, stream, std::move(execute)} {
    wait_ = std::move(wait);
    wait_->call = task_.call;
    step_ = step;
}

Progress Launch::operator()() {
    switch (phase_) {
        case Phase::enter:
            return enter();
        case Phase::describe:
            return describe();
        case Phase::submit:
            return submit();
        case Phase::leave:
            break;
    }
    return leave();
}

Progress Launch::go_on(Phase phase, Time pause) {
    phase_ = phase;
    return resume_in(thread_.runtime.random.around(pause));
}

bool Launch::is_torch_operator() const {
    return thread_.torch && task_.operation->acl_api.level != 0 && !task_.communicates() && !wait_;
}

Progress Launch::enter() {
    entered_ = thread_.now();
    if (is_torch_operator()) thread_.torch->begin_launch(*task_.operation, entered_);
    return go_on(Phase::describe, task_.description == Description::node ? 6us : 1us);
}

Progress Launch::describe() {
    described_ = thread_.now();
    if (task_.description == Description::node) {
        task_.call->touched |= thread_.log.node_details(*task_.operation, described_ + moment, Lifetime::aging);
    }
    if (task_.transfer != nullptr)
        task_.call->touched |= thread_.log.transfers(task_, thread_.rank(), described_ + moment);
    if (step_ != 0) {
        task_.call->touched |=
            thread_.log.model_event(type::model_execute, described_, task_.model, step_, Lifetime::aging);
    }
    return go_on(Phase::submit, 2us);
}

Progress Launch::submit() {
    Runtime& runtime = thread_.runtime;
    const unsigned tasks = wait_ ? 2 : 1;
    if (stream_->owes_flip()) {
        Task flip{&runtime.catalog[Kind::flip]};
        if (!try_submit(flip, false)) return resume_in(spin_time);
    } else {
        // Only the NPU's computing kernels fail, or take their context with them.
        const bool can_fail =
            task_.operation->is_kernel() && task_.operation->kind != Kind::xpu && !task_.communicates();
        const bool fails = can_fail && runtime.random.chance(runtime.scenario.failed_launches);
        if (!try_submit(launched_ == 0 ? task_ : *wait_, fails)) {
            const bool at_risk = std::exchange(may_abort_, false) && can_fail;
            aborted_ = at_risk && runtime.random.chance(runtime.scenario.aborts);
            return go_on(aborted_ ? Phase::leave : Phase::submit, spin_time);
        }
        failed_ = fails;
        ++launched_;
    }
    return launched_ < tasks || stream_->owes_flip() ? go_on(Phase::submit, 1us) : go_on(Phase::leave, 3us);
}

bool Launch::try_submit(Task& task, bool fails) {
    if (!stream_->allocate(task)) return false;
    if (step_ != 0) {
        task.model = task_.model;
        task.is_in_model = true;
    }
    if (thread_.runtime.scenario.runtime_spans) {
        // All launch records of a call are stamped just after the runtime was entered, however long the queue was full.
        task.launched = described_ + nesting + moment;
        held_.push_back(task);
    } else {
        task.launched = thread_.now();
        report(task);
    }
    if (fails) {
        stream_->roll_back(task);
    } else {
        stream_->submit(task);
    }
    return true;
}

void Launch::report(const Task& task) {
    // An XPU's launch records are unaging, although its tasks run once.
    const bool hit =
        thread_.log.launch_record(task, task.operation->kind == Kind::xpu ? Lifetime::unaging : Lifetime::aging);
    const bool flip = task.operation->kind == Kind::flip;
    if (flip) stream_->flip_reported(hit);
    // Only a call of two tasks can have one after its flip.
    if (!flip || wait_) task_.call->touched |= hit;
}

Progress Launch::leave() {
    const Operation& operation = *task_.operation;
    const Time now = thread_.now();
    HostLog& log = thread_.log;
    bool& touched = task_.call->touched;

    for (const Task& task : held_) {
        report(task);
        if (task.operation->kind == Kind::copy) touched |= log.copy(task);
    }
    if (thread_.runtime.scenario.runtime_spans && operation.runtime_api.level != 0) {
        touched |= log.span(operation.runtime_api, described_ + nesting, now - 2 * nesting);
    }
    if (step_ != 0) touched |= log.model_event(type::model_execute, now - nesting, task_.model, step_, Lifetime::aging);
    const bool in_node = task_.description == Description::node;
    if (in_node) touched |= log.span(type::node_launch, described_, now - nesting, operation.op_name.hash);
    if (task_.transfer != nullptr) {
        const Name& item = operation.is_kernel() ? operation.op_name : task_.transfer->name;
        const Type& level = task_.transfer->is_master ? type::master : type::slave;
        if (task_.has_own_span) touched |= log.span(level, described_, now - nesting, item.hash);
    } else if (const Type& api = operation.is_kernel() && !in_node ? type::launch_kernel : operation.acl_api;
               api.level != 0) {
        touched |= log.span(api, entered_, now);
    }
    if (is_torch_operator()) thread_.torch->end_launch(now);
    --task_.call->open_calls;

    if (failed_ || aborted_) plan_repeat();
    Time pause = thread_.runtime.random.around(Time{2us});
    if (thread_.torch && wait_) {
        // Python replays a graph itself, once the queue is empty. Its next launch comes out of the queue so much later.
        thread_.torch->replay(entered_, now);
        pause += thread_.runtime.scenario.torch.lead;
    }
    return returned(pause);
}

/// The application tries again: after a failure on the same stream, after an abort in a new context.
void Launch::plan_repeat() {
    Launch repeat{thread_, stream_, Task{task_.operation, task_.description}};
    repeat.may_abort_ = false;
    std::vector<Call> calls = aborted_ ? thread_.recreate_streams() : std::vector<Call>{};
    calls.emplace_back(std::move(repeat));
    thread_.interject(calls);
}

}  // namespace npupipe::sim
