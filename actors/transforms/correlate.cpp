#include "transforms/correlate.hpp"

#include <fmt/core.h>

#include <map>
#include <optional>

#include "decode/capture_record.hpp"
#include "decode/session_records.hpp"
#include "join/join.hpp"
#include "torch/torch_links.hpp"

namespace npupipe::actors {
namespace {

using namespace std::chrono_literals;

constexpr auto order =
    Option{"order", "auto",
           "The order of tasks. With `end`, the default for a live source, one that runs for long holds no others back"}
        .among("auto|start|end");
constexpr auto patience =
    Option{"patience", 2s, "How long, in the capture's time, a task waits for its launch record or its operator's span"}
        .between(1ms, 1h);

constexpr std::size_t tasks_per_batch = 1024;
/// A live kernel waits no longer than this for its operator's span, since some kernels have none.
constexpr auto live_span_patience = 25ms;

class Correlate final : public core::Actor {
public:
    Correlate(const Options& options, core::Outlet& outlet)
        : order_{options[order]}, patience_{options[patience]}, outlet_{outlet} {}

    void on_batch(core::BatchRef batch) override {
        if (batch->holds<SessionMark>()) return on_mark(std::move(batch));
        if (batch->holds<CaptureRecord>()) return on_capture(std::move(batch));
        if (batch->holds<ClockReading>()) {
            const ClockReading& reading = batch->records<ClockReading>().front();
            sessions_.at(session_).capture->set_clock(reading.device, reading.line);
        }
        if (batch->holds<XpuRun>()) return on_xpu_runs(*batch);
        if (batch->holds<TickSpan>()) return on_spans(outlet_.own(std::move(batch)));
        const bool was_used = take<LaunchRecord, BasicDetail, TensorDetail, ContextDetail, CollectiveDetail,
                                   TransferDetail, GraphDetail, LogEntry, Counters, StreamEnd>(*batch);
        if (!was_used) outlet_.emit(std::move(batch));
    }

    core::Watermark on_watermark(core::Watermark time) override {
        if (!own_join_) return std::min(time, core::end_of_time - 1);
        join_->advance(time);
        has_ended_ = time == core::end_of_time;
        return passed();
    }

    void on_flush() override {
        is_flushing_ = true;
        for (auto& [number, session] : sessions_) {
            emit_one(SessionMark{number}, outlet_);
            release_all(session.join, true);
        }
        if (sessions_.contains(session_)) emit_one(SessionMark{session_}, outlet_);
    }

    core::Work work() override {
        bool has_more = false;
        if (own_join_) {
            core::BatchRef tasks = outlet_.pool().make<TickTask>();
            has_more = join_->release(*tasks, tasks_per_batch, is_flushing_);
            if (torch_) torch_->link(*tasks);
            outlet_.emit(std::move(tasks));
            if (torch_ && has_ended_ && !has_more) has_more = torch_->operators().drain();
            write_torch_operators(false);
            outlet_.advance(passed());
        }
        is_flushing_ &= has_more;
        return has_more ? core::Work::more : core::Work::idle;
    }

    void finish(npupipe_ending ending) override {
        // A source that failed has left its sessions open.
        while (!sessions_.empty()) {
            session_ = sessions_.begin()->first;
            emit_one(SessionMark{session_}, outlet_);
            reach(core::end_of_time);
        }
        if (!own_join_) return;
        join_->finish();
        const bool is_empty = outlet_.account().out.get() == 0;
        write_torch_operators(true);
        const std::string& folder = capture_->folder;
        if (ending == NPUPIPE_ENDED && !folder.empty() && is_empty) {
            throw std::runtime_error(fmt::format("{}: holds no usable task or API call; the warnings say why", folder));
        }
    }

private:
    /// Of a live source. Its clocks change, so it has a copy of its capture.
    struct Session {
        Session(const CaptureInfo& info, const Join::Settings& settings, core::Outlet& outlet)
            : capture{std::make_shared<CaptureInfo>(info)}, join{capture, settings, outlet.names(), outlet.account()} {}

        std::shared_ptr<CaptureInfo> capture;
        Join join;
    };

    void on_mark(core::BatchRef batch) {
        const SessionMark mark = batch->records<SessionMark>().front();
        if (own_join_) throw std::runtime_error("works on one capture, but its inputs bring a live source's too");
        session_ = mark.session;
        const auto known = sessions_.find(session_);
        join_ = known == sessions_.end() ? nullptr : &known->second.join;
        if (mark.reached != core::start_of_time) {
            // What was queued when collection began has run by then.
            const std::int64_t settled_ns = sessions_.at(session_).capture->start_ns + patience_.count();
            reach(mark.reached);
            forgive_losses_at_session_bounds(mark, settled_ns);
        }
        outlet_.emit(std::move(batch));
    }

    /// A real loss at an edge still shows, by its cause or as a gap in the log.
    void forgive_losses_at_session_bounds(const SessionMark& mark, std::int64_t settled_ns) {
        namespace reason = core::reason;
        const bool is_at_end = mark.ends_midway && mark.reached == core::end_of_time;
        if (!is_at_end && !mark.began_midway) return;
        outlet_.account().forgive({&reason::begin_missing, &reason::end_missing, &reason::launch_missing,
                                   &reason::task_missing, &reason::operator_missing},
                                  reason::switched_midway, is_at_end ? core::end_of_time : settled_ns);
    }

    void reach(core::Watermark time) {
        Join& join = sessions_.at(session_).join;
        join.advance(time);
        release_all(join, false);
        if (time != core::end_of_time) return;
        join.finish();
        sessions_.erase(session_);
        join_ = nullptr;
    }

    /// This overdraws the edges' credit, by no more than the join holds.
    void release_all(Join& join, bool flush) {
        for (bool has_more = true; has_more;) {
            core::BatchRef tasks = outlet_.pool().make<TickTask>();
            has_more = join.release(*tasks, tasks_per_batch, flush);
            outlet_.emit(std::move(tasks));
        }
    }

    /// Sinks get only the first session's capture, which stands for all.
    void open_session(core::BatchRef batch) {
        const std::shared_ptr<const CaptureInfo>& info = *batch->records<CaptureRecord>().front().info;
        // A collector's watermark is only its guess of how soon the driver hands records over.
        const Join::Settings settings{
            .by_end = order_ != "start",
            .patience = patience_,
            .span_patience = std::min<std::chrono::nanoseconds>(patience_, live_span_patience),
            .log_patience = patience_};
        const auto [session, is_new] = sessions_.try_emplace(session_, *info, settings, outlet_);
        if (!is_new || (capture_ && session_ == 1)) throw std::runtime_error("works on one live source, and no other");
        join_ = &session->second.join;
        if (!std::exchange(capture_, info)) outlet_.emit(std::move(batch));
    }

    /// Stops short of the end of time, which only what comes after the last task may carry.
    core::Watermark passed() const { return std::min(join_->held_since(), core::end_of_time - 1); }

    /// Each source sends one, before anything else.
    void on_capture(core::BatchRef batch) {
        if (session_ != 0) return open_session(std::move(batch));
        adopt_capture(*batch, capture_);
        if (own_join_) return;
        join_ = &own_join_.emplace(capture_, Join::Settings{order_ == "end", patience_, patience_}, outlet_.names(),
                                   outlet_.account());
        if (!capture_->torch_folder.empty()) torch_.emplace(*capture_, outlet_.names(), outlet_.account());
        if (torch_ && torch_->has_steps()) {
            batch = outlet_.own(std::move(batch));
            batch->records<CaptureRecord>().front().capture.flags |= NPUPIPE_CAPTURE_STEPS;
        }
        outlet_.emit(std::move(batch));
    }

    void write_torch_operators(bool is_last) {
        if (!torch_) return;
        core::BatchRef tables = outlet_.pool().make<npupipe_table>();
        torch_->operators().write(*tables, is_last);
        outlet_.account().created += tables->size();
        outlet_.emit(std::move(tables));
    }

    template <class... Records>
    bool take(core::Batch& batch) {
        return (take_all<Records>(batch) || ...);
    }

    template <class Record>
    bool take_all(core::Batch& batch) {
        if (!batch.holds<Record>()) return false;
        add_all(std::span<const Record>{batch.records<Record>()});
        return true;
    }

    template <class Record>
    void add_all(std::span<const Record> records) {
        for (const Record& record : records) join_->add(record);
    }
    [[gnu::flatten]] void add_all(std::span<const LaunchRecord> tracks) { add_all<LaunchRecord>(tracks); }
    [[gnu::flatten]] void add_all(std::span<const LogEntry> entries) { add_all<LogEntry>(entries); }

    void on_spans(core::BatchRef spans) {
        spans->truncate(join_->add(spans->records<TickSpan>()));
        outlet_.emit(std::move(spans));
    }

    void on_xpu_runs(core::Batch& runs) {
        core::BatchRef tasks = outlet_.pool().make<TickTask>();
        for (const XpuRun& run : runs.records<XpuRun>()) tasks->append(join_->add(run));
        outlet_.emit(std::move(tasks));
    }

    std::string order_;
    std::chrono::nanoseconds patience_;
    core::Outlet& outlet_;
    std::shared_ptr<const CaptureInfo> capture_;
    std::optional<Join> own_join_;  ///< of a capture that is no session
    std::map<std::uint32_t, Session> sessions_;
    std::uint32_t session_ = 0;
    Join* join_ = nullptr;  ///< that takes the records at hand
    std::optional<TorchLinks> torch_;
    bool is_flushing_ = false;
    bool has_ended_ = false;
};

}  // namespace

core::ComponentType correlate_type() {
    return {
        .name = "correlate",
        .help = "Matches begins with ends, tasks with their launches and operators, and counters with their tasks.",
        .options = {order.raw(), patience.raw()},
        .accepts = core::host_records | core::device_records,
        .consumes = core::host_records | core::device_records,
        .produces = core::tick_records,
        .reads_in_time_order = true,
        .make = core::make_actor<Correlate>,
    };
}

}  // namespace npupipe::actors
