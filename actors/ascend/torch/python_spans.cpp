#include "torch/python_spans.hpp"

#include <fmt/core.h>

namespace npupipe::actors {

PythonSpans::PythonSpans(const std::filesystem::path& folder, const TickClock& clock, TorchOutput& output)
    : output_{output},
      frame_level_{output.outlet().names().intern("python")},
      events_{folder, clock, output},
      next_event_{events_.next()},
      collections_{folder / collections_file, clock, output.outlet().account()} {
    read_collection();
}

bool PythonSpans::write_until(std::int64_t time_ns) {
    for (; next_collection_ && next_collection_->end_ns <= time_ns; read_collection()) {
        if (output_.should_pause()) return false;
        output_.add_span(*next_collection_, next_collection_->thread);
    }
    for (; next_event_ && next_event_->time_ns <= time_ns; next_event_ = events_.next()) {
        if (output_.should_pause()) return false;
        add(*next_event_);
    }
    while (!next_event_ && !threads_.empty()) {
        if (output_.should_pause()) return false;
        const auto first = threads_.begin();
        if (first->second.stack.empty()) {
            threads_.erase(first);
        } else {
            close_frame(first->first, first->second);
        }
    }
    return true;
}

void PythonSpans::add(const FrameEvent& event) {
    core::Account& account = output_.outlet().account();
    const core::Place place{.time_ns = event.time_ns, .detail = FrameEvents::events_file};
    if (threads_.size() == max_threads && !threads_.contains(event.thread))
        return account.note(core::reason::torch_limit, 1, place);
    Thread& thread = threads_[event.thread];
    thread.process = event.process;
    // The counters of two of the host's cores may differ a little.
    constexpr std::int64_t most_difference_ns = 1'000'000;
    if (event.time_ns + most_difference_ns < thread.latest_ns)
        return account.note(core::reason::record_corrupt, 1, place);
    thread.latest_ns = std::max(thread.latest_ns, event.time_ns);
    if (event.is_call && (open_frames_ == max_open_frames || thread.calls_past_limit > 0)) {
        ++thread.calls_past_limit;
        account.note(core::reason::torch_limit, 1, place);
    } else if (event.is_call) {
        thread.stack.push_back(frame_of(event, thread));
        ++open_frames_;
    } else if (thread.calls_past_limit > 0) {
        --thread.calls_past_limit;
    } else if (thread.stack.empty()) {
        account.note(core::reason::torch_mark_unpaired);
    } else {
        close_frame(event.thread, thread);
    }
    ++thread.events;
}

PythonSpans::Frame PythonSpans::frame_of(const FrameEvent& call, Thread& thread) {
    if (call.module_address == nullptr) return {thread.latest_ns, thread.events, call.name, NPUPIPE_NONE};
    const auto [found, is_new] = thread.modules.try_emplace({call.name, call.module_address});
    Module& known = found->second;
    if (is_new) {
        known.number = thread.modules_of_class[call.name]++;
        known.name = output_.name_of(fmt::format("nn.Module: {}_{}", core::view(call.name), known.number));
    }
    return {thread.latest_ns, thread.events, known.name, known.number};
}

void PythonSpans::close_frame(std::uint32_t thread_id, Thread& thread) {
    const Frame frame = thread.stack.back();
    thread.stack.pop_back();
    --open_frames_;
    npupipe_framework_detail& detail = output_.add_span({.start_ns = frame.start_ns,
                                                         .end_ns = thread.latest_ns,
                                                         .name = frame.name,
                                                         .level = frame_level_,
                                                         .thread = thread_id},
                                                        thread.process);
    detail.id = frame.id;
    detail.parent_id = thread.stack.empty() ? 0 : thread.stack.back().id;
    detail.module = frame.module;
}

/// The record names no thread, so its process stands for that.
void PythonSpans::read_collection() {
    next_collection_.reset();
    while (const std::optional<std::string_view> record = collections_.next_record(sizeof(wire::TorchCollection))) {
        const auto raw = torch_record<wire::TorchCollection>(*record);
        if (raw.start > raw.end) {
            collections_.report_garbage();
            continue;
        }
        const std::optional<std::int64_t> start_ns = collections_.time_of(raw.start);
        const std::optional<std::int64_t> end_ns = start_ns ? collections_.time_of(raw.end) : std::nullopt;
        if (!start_ns || !end_ns) continue;
        core::Names& names = output_.outlet().names();
        next_collection_ = npupipe_span{.start_ns = *start_ns,
                                        .end_ns = *end_ns,
                                        .name = names.intern("GC"),
                                        .level = names.intern("gc"),
                                        .thread = static_cast<std::uint32_t>(raw.process)};
        return;
    }
}

}  // namespace npupipe::actors
