#include "torch_trace/python_events.hpp"

#include <algorithm>

namespace npupipe::torch_trace {

void PythonEvents::set_capture(Capture capture) {
    if (!capture.devices().empty()) first_device_ = capture.devices().front();
}

void PythonEvents::add(Span span) {
    if (span.raw().detail == nullptr) return;
    if (span.level() == "gc") return add_collection(span);
    const std::uint64_t process =
        events_.named_process(span.raw().detail->process, Layer::python, host_device, "Python");
    const Track track = events_.track(process, span.thread(), "Thread ");
    highest_thread_ = std::max(highest_thread_, track.thread);
    if (span.level() == "queue") return add_queue(span, track);
    span.level() == "python" ? add_frame(span, track) : add_operator(span, track);
}

void PythonEvents::add_operator(Span span, const Track& track) {
    const npupipe_span& raw = span.raw();
    const npupipe_framework_detail& detail = *raw.detail;
    Event& event = events_.begin(raw.name, detail.input_shapes, detail.input_types, detail.call_stack,
                                 detail.module_hierarchy, detail.extra_arguments);
    event.text("", raw.name).slice(track, raw.start_ns, raw.end_ns);
    event.integer(R"(,"cat":"cpu_op","args":{"Sequence number":)", detail.sequence);
    event.number(R"(,"Fwd thread id":)", detail.forward_thread);
    event.lines(R"(,"Input Dims":)", detail.input_shapes).lines(R"(,"Input type":)", detail.input_types);
    event.lines(R"(,"Call stack":)", detail.call_stack);
    if (detail.module_hierarchy != nullptr) event.text(R"(,"Module Hierarchy":)", detail.module_hierarchy);
    if (detail.extra_arguments != nullptr) event.text(R"(,"flops":)", detail.extra_arguments);
    event.end("}");

    if (detail.sequence < 0) return;
    Sequence& sequence = sequences_.try_emplace(sequences_.end(), detail.sequence)->second;
    Call& call = detail.forward_thread == 0 ? sequence.forward : sequence.backward;
    if (raw.start_ns > call.start_ns) call = {track, raw.start_ns};
    if (sequences_.size() > max_sequences) link_oldest_sequence();
}

void PythonEvents::link_oldest_sequence() {
    const auto oldest = sequences_.extract(sequences_.begin());
    const auto& [forward, backward] = oldest.mapped();
    if (forward.start_ns == 0 || backward.start_ns == 0 || forward.track.thread == backward.track.thread) return;
    events_.flow("fwdbwd", "fwdbwd", true, oldest.key(), forward.track, forward.start_ns);
    events_.flow("fwdbwd", "fwdbwd", false, oldest.key(), backward.track, backward.start_ns);
}

void PythonEvents::add_queue(Span span, const Track& track) {
    const npupipe_span& raw = span.raw();
    const bool is_enqueue = span.name().starts_with("Enqueue");
    if (!is_enqueue) dequeuing_.insert({track.process, track.thread});
    Event& event = events_.begin(raw.name).text("", raw.name).slice(track, raw.start_ns, raw.end_ns);
    event.raw(is_enqueue ? R"(,"cat":"enqueue")" : R"(,"cat":"dequeue")");
    event.number(R"(,"args":{"correlation_id":)", raw.detail->id).end("}");
    events_.flow("enqueue_to_dequeue", "async_task_queue", is_enqueue, static_cast<std::int64_t>(raw.detail->id), track,
                 raw.start_ns);
}

void PythonEvents::add_frame(Span span, const Track& track) {
    const npupipe_span& raw = span.raw();
    Event& event = events_.begin(raw.name).text("", raw.name).slice(track, raw.start_ns, raw.end_ns);
    event.number(R"(,"cat":"python_function","args":{"Python id":)", raw.detail->id);
    event.number(R"(,"Python parent id":)", raw.detail->parent_id);
    if (raw.detail->module != NPUPIPE_NONE) event.number(R"(,"Python module id":)", raw.detail->module);
    event.end("}");
}

void PythonEvents::add_collection(Span span) {
    const std::uint64_t id = process_id(span.raw().detail->process, Layer::garbage, first_device_);
    const Track track{events_.named_process(id, Layer::garbage, host_device, "Python GC"), span.thread()};
    events_.name(track, "Python GC");
    events_.begin().raw(R"("GC")").slice(track, span.raw().start_ns, span.raw().end_ns).end(R"(,"cat":"GC","args":{})");
}

void PythonEvents::finish() {
    while (!sequences_.empty()) link_oldest_sequence();
    // The threads of the task queue come last.
    for (const auto& [process, thread] : dequeuing_)
        events_.name_at({process, thread}, "Thread " + std::to_string(thread), highest_thread_ + 1);
}

}  // namespace npupipe::torch_trace
