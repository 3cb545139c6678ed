#include "sources/host_scopes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "scopes/entry_decoder.hpp"
#include "scopes/recording.hpp"
#include "support/simulated_time.hpp"

namespace npupipe::actors {
namespace {

using namespace std::chrono_literals;

constexpr auto thread_kib =
    Option{"thread_kib", 2048, "Each thread's buffer in KiB, rounded up to a power of two. A scope takes 40 bytes"}
        .between(16, 1 << 20);
constexpr auto poll = Option{"poll", 10ms, "How often the buffers are emptied while little happens"}.between(100us, 1h);
constexpr auto duration = Option{"duration", 0s, "How long it records; 0s for until it is stopped"}.between(0s, 8760h);
constexpr auto timeline =
    Option{"timeline", "wall", "What times go by: the wall clock, or that of a paced device_sim in this pipeline"}
        .among("wall|device_sim");
constexpr Option capture{"capture", "", "A PROF_* folder made on this host since its boot, whose wall clock to go by"};

constexpr std::size_t entries_per_batch = 2048;
constexpr std::chrono::nanoseconds shortest_wait = 100us;

std::string check_timeline(const Options& options) {
    if (options[capture].empty() || options[timeline] == "wall") return "";
    return "'capture' and 'timeline: device_sim' ask for different clocks; give one of them";
}

/// Nothing if it depends on when the pipeline starts.
std::optional<std::int64_t> offset_of(const Options& options) {
    if (options[timeline] == "device_sim") return std::nullopt;
    return options[capture].empty() ? wall_clock_offset() : capture_offset(options[capture]);
}

/// Works in passes. Each takes from every buffer what it held when the pass began, so that no thread can starve
/// another.
class HostScopes final : public core::Actor {
public:
    HostScopes(const Options& options, core::Outlet& outlet)
        : outlet_{outlet},
          poll_{options[poll]},
          wait_{poll_},
          duration_{options[duration]},
          offset_ns_{offset_of(options)},
          recording_{static_cast<std::size_t>(options[thread_kib]) << 10} {}

    core::Work work() override {
        if (!std::exchange(is_listening_, true)) recording_.listen(outlet_.waker());
        if (!pass_.is_under_way) begin_pass();
        if (!continue_pass()) return core::Work::more;
        if (pass_.is_last) return core::Work::done;
        // Having caught up with busy threads, it backs off by degrees: they would fill their buffers in a whole poll.
        const bool was_busy = pass_.entries >= entries_per_batch;
        if (was_busy) wait_ = shortest_wait;
        if (was_busy || recording_.has_ended()) return core::Work::more;
        outlet_.wake_after(std::min(wait_, time_left()));
        wait_ = std::min(2 * wait_, poll_);
        return core::Work::idle;
    }

    void on_flush() override {
        begin_pass();
        while (!continue_pass()) continue;
    }

    void on_stop() override { recording_.end(); }

    void finish(npupipe_ending /*ending*/) override {
        const std::uint64_t closed = (decoder_ ? decoder_->scope_count() : 0) + scopes_dropped_;
        outlet_.account().note(core::reason::scope_open, scopes_opened_ - std::min(scopes_opened_, closed));
    }

private:
    struct Thread {
        std::shared_ptr<ThreadBuffer> buffer;
        bool is_retired = false;
        std::uint64_t until = 0;  ///< where this pass ends
        // The buffer's counts, as far as they have been accounted for.
        std::uint64_t scopes_opened = 0;
        std::uint64_t scopes_dropped = 0;
        std::uint64_t reports_dropped = 0;
        std::uint64_t reports_refused = 0;
    };

    struct Pass {
        bool is_under_way = false;
        bool is_last = false;
        std::int64_t time_ns = 0;
        std::size_t next_thread = 0;
        std::size_t entries = 0;
    };

    std::chrono::nanoseconds time_left() const {
        if (duration_ == 0s) return std::chrono::nanoseconds::max();
        return std::max(0ns, duration_ - std::chrono::nanoseconds{scope_clock() - started_});
    }

    void begin_pass() {
        if (!decoder_) {
            started_ = scope_clock();
            decoder_ = std::make_unique<EntryDecoder>(outlet_, offset_ns_.value_or(simulated_start_ns - started_));
        }
        if (time_left() == 0ns) recording_.end();
        pass_ = {.is_under_way = true, .is_last = recording_.has_ended(), .time_ns = decoder_->unix_ns(scope_clock())};
        for (auto& buffer : recording_.take_new_buffers()) threads_.push_back({std::move(buffer)});
        for (Thread& thread : threads_) {
            // In this order, so that a retired buffer's end is final.
            thread.is_retired = thread.buffer->is_retired.load(std::memory_order_acquire);
            thread.until = thread.buffer->end();
        }
    }

    /// Emits a batch's worth. Returns whether that ended the pass.
    bool continue_pass() {
        std::size_t room = entries_per_batch;
        for (; pass_.next_thread < threads_.size(); ++pass_.next_thread) {
            const Thread& thread = threads_[pass_.next_thread];
            const std::uint32_t id = thread.buffer->thread;
            const auto decode = [&](const EntryHead& head, const std::byte* entry) { decoder_->add(head, entry, id); };
            room -= thread.buffer->take(thread.until, room, decode);
            if (room == 0) break;
        }
        pass_.entries += entries_per_batch - room;
        decoder_->emit();
        if (room > 0) end_pass();
        return room > 0;
    }

    void end_pass() {
        pass_.is_under_way = false;
        for (Thread& thread : threads_) account_for(thread);
        outlet_.account().note(core::reason::thread_limit, recording_.take_unbuffered(), {.time_ns = pass_.time_ns});
        recording_.release_buffers(std::erase_if(threads_, [](const Thread& thread) { return thread.is_retired; }));
        outlet_.advance(pass_.time_ns);
    }

    void account_for(Thread& thread) {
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

    core::Outlet& outlet_;
    std::chrono::nanoseconds poll_;
    std::chrono::nanoseconds wait_;  ///< before the next pass, if this one finds little
    std::chrono::nanoseconds duration_;
    std::optional<std::int64_t> offset_ns_;
    bool is_listening_ = false;
    Recording recording_;
    std::int64_t started_ = 0;               ///< the reading of `scope_clock` at the pipeline's start
    std::unique_ptr<EntryDecoder> decoder_;  ///< from then on
    std::vector<Thread> threads_;
    Pass pass_;
    std::uint64_t scopes_opened_ = 0;
    std::uint64_t scopes_dropped_ = 0;
};

}  // namespace

core::ComponentType host_scopes_type() {
    return {
        .name = "host_scopes",
        .help = "Streams the scopes, marks and reports of this process's own threads, until it is stopped.",
        .role = core::Role::source,
        .options = {thread_kib.raw(), poll.raw(), duration.raw(), timeline.raw(), capture.raw()},
        .produces = core::timed_records | core::tables,
        .check = check_timeline,
        .make = core::make_actor<HostScopes>,
    };
}

}  // namespace npupipe::actors
