#include "scopes/buffer_reader.hpp"

#include <fmt/core.h>

#include <utility>

namespace npupipe::actors {

void BufferReader::begin_pass() {
    pass_ = {.is_under_way = true, .is_last = recording_.has_ended(), .time_ns = decoder_.unix_ns(scope_clock())};
    for (auto& buffer : recording_.take_new_buffers()) threads_.push_back({std::move(buffer)});
    for (Thread& thread : threads_) {
        // In this order, so that a retired buffer's end is final.
        thread.is_retired = thread.buffer->is_retired.load(std::memory_order_acquire);
        thread.until = thread.buffer->end();
    }
}

bool BufferReader::continue_pass() {
    std::size_t room = entries_per_batch;
    for (; pass_.next_thread < threads_.size(); ++pass_.next_thread) {
        const Thread& thread = threads_[pass_.next_thread];
        const std::uint32_t id = thread.buffer->thread;
        const auto decode = [&](const EntryHead& head, const std::byte* entry) { decoder_.add(head, entry, id); };
        room -= thread.buffer->take(thread.until, room, decode);
        if (room == 0) break;
    }
    pass_.entries += entries_per_batch - room;
    decoder_.emit();
    if (room > 0) end_pass();
    return room > 0;
}

void BufferReader::end_pass() {
    pass_.is_under_way = false;
    for (Thread& thread : threads_) account_for(thread);
    outlet_.account().note(core::reason::thread_limit, recording_.take_unbuffered(), {.time_ns = pass_.time_ns});
    recording_.release_buffers(std::erase_if(threads_, [](const Thread& thread) { return thread.is_retired; }));
    outlet_.advance(pass_.time_ns);
}

void BufferReader::account_for(Thread& thread) {
    const auto growth = [](const core::Tally& tally, std::uint64_t& known) {
        const std::uint64_t before = std::exchange(known, tally.get());
        return known - before;
    };
    const auto note = [&](const core::Reason& reason, std::uint64_t count) {
        if (count == 0) return;
        const std::string detail = fmt::format("thread {}", thread.buffer->thread);
        outlet_.account().note(reason, count, {.time_ns = pass_.time_ns, .detail = detail});
    };
    const ThreadBuffer& buffer = *thread.buffer;
    const std::uint64_t dropped = growth(buffer.scopes_dropped, thread.scopes_dropped);
    scopes_dropped_ += dropped;
    scopes_opened_ += growth(buffer.scopes_opened, thread.scopes_opened);
    note(core::reason::scope_dropped, dropped);
    note(core::reason::report_dropped, growth(buffer.reports_dropped, thread.reports_dropped));
    note(core::reason::report_refused, growth(buffer.reports_refused, thread.reports_refused));
}

}  // namespace npupipe::actors
