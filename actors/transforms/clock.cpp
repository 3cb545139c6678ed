#include "transforms/clock.hpp"

#include "decode/capture_record.hpp"

namespace npupipe::actors {
namespace {

class Clock final : public core::Actor {
public:
    Clock(const Options& /*options*/, core::Outlet& outlet) : outlet_{outlet} {}

    void on_batch(core::BatchRef batch) override {
        if (batch->holds<CaptureRecord>()) {
            adopt_capture(*batch, capture_);
        } else if (batch->holds<TickSpan>()) {
            batch = outlet_.own(std::move(batch));
            convert(batch->records<TickSpan>());
            batch->relabel<npupipe_span>();
        } else if (batch->holds<TickTask>()) {
            batch = outlet_.own(std::move(batch));
            convert(batch->records<TickTask>());
            batch->relabel<npupipe_task>();
        }
        outlet_.emit(std::move(batch));
    }

private:
    void convert(std::span<TickSpan> spans) const {
        const TickClock host = capture_->host_clock;
        for (TickSpan& ticks : spans) {
            ticks.span.start_ns = host.unix_ns(ticks.start());
            ticks.span.end_ns = host.unix_ns(ticks.end());
        }
    }

    void convert(std::span<TickTask> tasks) const {
        const TickClock& host = capture_->host_clock;
        for (TickTask& ticks : tasks) {
            npupipe_task& task = ticks.task;
            const TickClock& clock = (task.flags & NPUPIPE_TASK_XPU) != 0 ? host : capture_->device(task.device)->clock;
            task.start_ns = clock.unix_ns(ticks.start());
            task.end_ns = clock.unix_ns(ticks.end());
            if (ticks.launch() != Ticks{0}) task.launch_ns = host.unix_ns(ticks.launch());
        }
    }

    core::Outlet& outlet_;
    std::shared_ptr<const CaptureInfo> capture_;
};

}  // namespace

core::ComponentType clock_type() {
    return {
        .name = "clock",
        .help = "Converts the host's and the devices' ticks to nanoseconds since the Unix epoch.",
        .accepts = core::tick_records | core::timed_records | core::tables,
        .consumes = core::tick_records,
        .produces = core::timed_records,
        .make = core::make_actor<Clock>,
    };
}

}  // namespace npupipe::actors
