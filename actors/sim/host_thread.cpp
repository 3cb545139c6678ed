#include "sim/host_thread.hpp"

#include "sim/launch.hpp"

namespace npupipe::sim {
namespace {

/// How often a thread that waits for a stream looks at it.
constexpr Time poll_time = 40us;

}  // namespace

HostThread::HostThread(Runtime& shared, Device& own_device, std::uint32_t id)
    : runtime{shared}, device{own_device}, log{shared.scenario, shared.outboxes, id}, streams(shared.scenario.streams) {
    // These streams are older than the capture, so their ids can be anywhere.
    const auto first_task_id = static_cast<std::uint32_t>(runtime.scenario.first_task_id);
    for (Stream*& stream : streams) stream = &device.create_stream(first_task_id);
    if (runtime.scenario.has("torch")) torch.emplace(runtime.scenario, runtime.torch_files, device.number(), id);
}

void HostThread::wake() {
    if (!current_) {
        if (calls_.empty()) plan_more();
        if (calls_.empty()) return;
        current_ = std::move(calls_.front());
        calls_.pop_front();
    }
    const Progress progress = current_();
    if (progress.returned) current_ = nullptr;
    runtime.agenda.wake_in(progress.pause, *this);
}

/// If only one task is left, it is the record: no stream waits for an event that never comes.
void HostThread::plan_event(Stream* const& from, Stream* const& to) {
    if (&from == &to) return;
    const auto event = std::make_shared<Gate>();
    plan_task({.operation = &runtime.catalog[Kind::event_record], .opens = event}, from);
    plan_task({.operation = &runtime.catalog[Kind::event_wait], .awaits = event}, to);
}

void HostThread::plan_task(Task task, Stream* const& stream) {
    if (runtime.claim(1)) plan(Launch{*this, stream, std::move(task)});
}

Call HostThread::wait_in(const Type& api, Stream* const& stream) {
    return [this, &api, &stream, entered = std::optional<Time>{}]() mutable {
        if (!entered) entered = now();
        if (now() == *entered || !stream->idle()) return resume_in(runtime.random.around(poll_time));
        log.span(api, *entered, now());
        return returned();
    };
}

Call HostThread::synchronize(Stream* const& stream) { return wait_in(type::synchronize, stream); }

void HostThread::destroy(Stream& stream) {
    const Task flip = stream.destroy(runtime.catalog[Kind::flip]);
    stream.flip_reported(log.launch_record(flip, Lifetime::aging));
    device.release(stream);
}

std::vector<Call> HostThread::destroy_streams() {
    std::vector<Call> calls;
    for (Stream*& stream : streams) {
        calls.push_back(wait_in(type::destroy_stream, stream));
        calls.emplace_back([this, &stream] {
            destroy(*stream);
            return returned();
        });
    }
    return calls;
}

std::vector<Call> HostThread::recreate_streams() {
    std::vector<Call> calls = destroy_streams();
    for (Stream*& stream : streams) {
        calls.emplace_back([this, &stream] {
            stream = &device.create_stream();
            return returned(creation_time);
        });
        calls.emplace_back([this] {
            log.span(type::create_stream, now() - creation_time, now());
            return returned();
        });
    }
    return calls;
}

}  // namespace npupipe::sim
