#include "transforms/correlate.hpp"

#include <stdexcept>

#include "join/capture_join.hpp"
#include "join/session_joins.hpp"
#include "table/operator_details.hpp"
#include "torch/torch_links.hpp"

namespace npupipe::actors {
namespace {

using namespace std::chrono_literals;

constexpr auto order =
    Option{
        "order", "auto",
        "The order of tasks. With `end`, a long task does not delay the others. That is the default for a live source"}
        .among("auto|start|end");
constexpr auto patience =
    Option{"patience", 2s, "How long, in the capture's time, a task waits for its launch record or its operator's span"}
        .between(1ms, 1h);

constexpr Option torch_rows{"operator_details", true,
                            "Make the table operator_details. A pipeline that does not use it is faster without"};

/// Its first batch shows whether its inputs are one capture or a live source's sessions.
class JoinStage final : public core::Actor {
public:
    JoinStage(const Options& options, core::Outlet& outlet)
        : order_{options[order]}, patience_{options[patience]}, outlet_{outlet} {}

    void on_batch(core::BatchRef batch) override {
        if (batch->holds<SessionMark>()) {
            if (capture_) throw std::runtime_error("works on one capture, but its inputs bring a live source's too");
            if (!sessions_) sessions_.emplace(Join::Settings{order_ != "start", patience_, patience_}, outlet_);
        }
        if (sessions_) return sessions_->add(std::move(batch));
        if (capture_) return capture_->add(std::move(batch));
        if (!batch->holds<CaptureRecord>()) return outlet_.emit(std::move(batch));
        capture_.emplace(std::move(batch), Join::Settings{order_ == "end", patience_, patience_}, outlet_);
    }

    core::Watermark on_watermark(core::Watermark time) override {
        if (!capture_) return std::min(time, core::end_of_time - 1);
        capture_->advance(time);
        return capture_->passed();
    }

    void on_flush() override {
        if (capture_) capture_->flush();
        if (sessions_) sessions_->flush();
    }

    core::Work work() override { return capture_ && capture_->release() ? core::Work::more : core::Work::idle; }

    void finish(npupipe_ending /*ending*/) override {
        if (capture_) capture_->finish();
        if (sessions_) sessions_->finish();
    }

private:
    std::string order_;
    std::chrono::nanoseconds patience_;
    core::Outlet& outlet_;
    std::optional<CaptureJoin> capture_;
    std::optional<SessionJoins> sessions_;
};

/// Ties the tasks to PyTorch's files, if the capture has them.
class FrameworkStage final : public core::Actor {
public:
    FrameworkStage(const Options& options, core::Outlet& outlet)
        : has_rows_{options[torch_rows]}, outlet_{outlet}, wake_{outlet.waker()} {}

    void on_batch(core::BatchRef batch) override {
        if (batch->holds<CaptureRecord>()) batch = open(std::move(batch));
        if (torch_) torch_->add(records_of<TickSpan>(*batch));
        if (!torch_ || !holds_npu_tasks(*batch)) return outlet_.emit(std::move(batch));
        unlinked_ = outlet_.own(std::move(batch));
        if (!link()) wake_();
    }

    /// The end of time must follow the last record.
    core::Watermark on_watermark(core::Watermark time) override { return std::min(time, core::end_of_time - 1); }
    void on_inputs_ended() override { has_ended_ = true; }

    core::Work work() override {
        const bool is_done = unlinked_ ? link() : !torch_ || !has_ended_ || torch_->drain();
        return is_done ? core::Work::idle : core::Work::more;
    }

    void finish(npupipe_ending ending) override {
        const bool is_empty = outlet_.account().out.get() == 0;
        if (torch_) torch_->finish();
        if (ending == NPUPIPE_ENDED && capture_ && !capture_->folder.empty() && is_empty)
            throw std::runtime_error(capture_->folder + ": holds no usable task or API call; the warnings say why");
    }

private:
    /// Those of XPUs come in batches of their own, and PyTorch does not launch them.
    static bool holds_npu_tasks(core::Batch& batch) {
        return batch.holds<TickTask>() && (batch.records<TickTask>().front().task.flags & NPUPIPE_TASK_XPU) == 0;
    }

    core::BatchRef open(core::BatchRef batch) {
        capture_ = *batch->records<CaptureRecord>().front().info;
        if (capture_->torch_folder.empty()) return batch;
        torch_.emplace(*capture_, has_rows_, outlet_);
        batch = outlet_.own(std::move(batch));
        batch->records<CaptureRecord>().front().capture.flags |= torch_->flags();
        return batch;
    }

    /// Returns false if it has paused.
    bool link() {
        if (!torch_->link(*unlinked_)) return false;
        outlet_.emit(std::exchange(unlinked_, nullptr));
        return true;
    }

    bool has_rows_;
    core::Outlet& outlet_;
    std::function<void()> wake_;
    std::shared_ptr<const CaptureInfo> capture_;
    std::optional<TorchLinks> torch_;
    core::BatchRef unlinked_;  ///< tasks at which `torch_` has paused
    bool has_ended_ = false;
};

core::Actors make_correlate(const Options& options, std::span<core::Outlet* const> outlets) {
    core::Actors stages;
    stages.push_back(std::make_unique<JoinStage>(options, *outlets[0]));
    stages.push_back(std::make_unique<FrameworkStage>(options, *outlets[1]));
    return stages;
}

}  // namespace

core::ComponentType correlate_type() {
    return {
        .name = "correlate",
        .help = "Matches begins with ends, tasks with their launches and operators, and counters with their tasks.",
        .options = {order.raw(), patience.raw(), torch_rows.raw()},
        .accepts = core::host_records | core::device_records,
        .consumes = core::host_records | core::device_records,
        .produces = core::tick_records,
        .reads_in_time_order = true,
        .stages = {"join", "framework"},
        .make_stages = make_correlate,
        .emitted_tables = {operator_details_table},
    };
}

}  // namespace npupipe::actors
