#include "transforms/correlate/correlate.hpp"

#include <fmt/core.h>

#include <optional>

#include "decode/capture_record.hpp"
#include "torch/torch_links.hpp"
#include "transforms/correlate/join.hpp"

namespace npupipe::actors {
namespace {

using namespace std::chrono_literals;

constexpr auto order =
    Option{"order", "start", "The order of tasks. With `end`, a task that runs for long holds no others back"}.among(
        "start|end");
constexpr auto patience =
    Option{"patience", 2s, "How long, in the capture's time, a task waits for its launch record or its operator's span"}
        .between(1ms, 1h);

constexpr std::size_t tasks_per_batch = 1024;

class Correlate final : public core::Actor {
public:
    Correlate(const Options& options, core::Outlet& outlet)
        : settings_{options[order] == "end", options[patience]}, outlet_{outlet} {}

    void on_batch(core::BatchRef batch) override {
        if (batch->holds<CaptureRecord>()) return on_capture(std::move(batch));
        if (batch->holds<XpuRun>()) return on_xpu_runs(*batch);
        if (batch->holds<TickSpan>()) return on_spans(outlet_.own(std::move(batch)));
        const bool was_used = take<Track, BasicDetail, TensorDetail, ContextDetail, CollectiveDetail, TransferDetail,
                                   GraphDetail, LogEntry, Counters, StreamEnd>(*batch);
        if (!was_used) outlet_.emit(std::move(batch));
    }

    core::Watermark on_watermark(core::Watermark time) override {
        if (!join_) return time;
        join_->advance(time);
        has_ended_ = time == core::end_of_time;
        return passed();
    }

    void on_flush() override { is_flushing_ = true; }

    core::Work work() override {
        bool has_more = false;
        if (join_) {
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
        if (!join_) return;
        join_->finish();
        const bool is_empty = outlet_.account().out.get() == 0;
        write_torch_operators(true);
        const std::string& folder = capture_->folder;
        if (ending == NPUPIPE_ENDED && !folder.empty() && is_empty) {
            throw std::runtime_error(fmt::format("{}: holds no usable task or API call; the warnings say why", folder));
        }
    }

private:
    /// Stops short of the end of time, which only what comes after the last task may carry.
    core::Watermark passed() const { return std::min(join_->held_since(), core::end_of_time - 1); }

    /// Each source sends one, before anything else.
    void on_capture(core::BatchRef batch) {
        adopt_capture(*batch, capture_);
        if (join_) return;
        join_.emplace(capture_, settings_, outlet_.names(), outlet_.account());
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
        for (const Record& record : batch.records<Record>()) join_->add(record);
        return true;
    }

    void on_spans(core::BatchRef spans) {
        spans->truncate(join_->add(spans->records<TickSpan>()));
        outlet_.emit(std::move(spans));
    }

    void on_xpu_runs(core::Batch& runs) {
        core::BatchRef tasks = outlet_.pool().make<TickTask>();
        for (const XpuRun& run : runs.records<XpuRun>()) tasks->append(join_->add(run));
        outlet_.emit(std::move(tasks));
    }

    Join::Settings settings_;
    core::Outlet& outlet_;
    std::shared_ptr<const CaptureInfo> capture_;
    std::optional<Join> join_;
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
