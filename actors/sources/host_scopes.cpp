#include "sources/host_scopes.hpp"

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "scopes/buffer_reader.hpp"
#include "scopes/scope_tables.hpp"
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
    Option{"timeline", "wall",
           "The clock for the scopes' times: the wall clock, or the clock of a paced device_sim in this pipeline"}
        .among("wall|device_sim");
constexpr Option capture{
    "capture", "",
    "A PROF_* folder made on this host since its last boot. The scopes' times are converted with its clock"};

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
        if (!reader_ || !reader_->pass().is_under_way) begin_pass();
        if (!reader_.value().continue_pass()) return core::Work::more;
        if (reader_->pass().is_last) return core::Work::done;
        // Having caught up with busy threads, it backs off by degrees: they would fill their buffers in a whole poll.
        const bool was_busy = reader_->pass().entries >= BufferReader::entries_per_batch;
        if (was_busy) wait_ = shortest_wait;
        if (was_busy || recording_.has_ended()) return core::Work::more;
        outlet_.wake_after(std::min(wait_, time_left()));
        wait_ = std::min(2 * wait_, poll_);
        return core::Work::idle;
    }

    void on_flush() override {
        begin_pass();
        while (!reader_.value().continue_pass()) continue;
    }

    void on_stop() override { recording_.end(); }

    void finish(npupipe_ending /*ending*/) override {
        if (reader_) outlet_.account().note(core::reason::scope_open, reader_->open_scopes());
    }

private:
    std::chrono::nanoseconds time_left() const {
        if (duration_ == 0s) return std::chrono::nanoseconds::max();
        return std::max(0ns, duration_ - std::chrono::nanoseconds{scope_clock() - started_});
    }

    void begin_pass() {
        if (!reader_) {
            started_ = scope_clock();
            reader_.emplace(recording_, offset_ns_.value_or(simulated_start_ns - started_), outlet_);
        }
        if (time_left() == 0ns) recording_.end();
        reader_->begin_pass();
    }

    core::Outlet& outlet_;
    std::chrono::nanoseconds poll_;
    std::chrono::nanoseconds wait_;  ///< before the next pass, if this one finds little
    std::chrono::nanoseconds duration_;
    std::optional<std::int64_t> offset_ns_;
    bool is_listening_ = false;
    Recording recording_;
    std::int64_t started_ = 0;            ///< the reading of `scope_clock` at the pipeline's start
    std::optional<BufferReader> reader_;  ///< from then on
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
        .emitted_tables = {scope_tables::all.begin(), scope_tables::all.end()},
    };
}

}  // namespace npupipe::actors
