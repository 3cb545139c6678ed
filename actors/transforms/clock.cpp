#include "transforms/clock.hpp"

#include "clock/anchored_clocks.hpp"
#include "clock/fitted_clocks.hpp"

namespace npupipe::actors {
namespace {

class Clock final : public core::Actor {
public:
    Clock(const Options& /*options*/, core::Outlet& outlet) : outlet_{outlet} {}

    void on_batch(core::BatchRef batch) override {
        if (batch->holds<SessionMark>()) return fitted_.follow(batch->records<SessionMark>().front());
        if (batch->holds<ClockReading>()) return fitted_.add(batch->records<ClockReading>().front());
        if (batch->holds<CaptureRecord>()) anchored_.open(*batch);

        // A session's fitted clocks leave no offset to estimate.
        const bool has_ticks = batch->holds<TickSpan>() || batch->holds<TickTask>();
        const bool has_offsets = has_ticks ? !fitted_.is_in_session() : anchored_.wants_timed_records();
        if (batch->holds<TickSpan>()) batch = convert<TickSpan, npupipe_span>(std::move(batch));
        if (batch->holds<TickTask>()) batch = convert<TickTask, npupipe_task>(std::move(batch));
        if (has_offsets && batch->holds<npupipe_span>()) anchored_.add_spans(batch->records<npupipe_span>());
        if (has_offsets && batch->holds<npupipe_task>()) return anchored_.add_tasks(outlet_.own(std::move(batch)));
        outlet_.emit(std::move(batch));
    }

    core::Watermark on_watermark(core::Watermark time) override { return anchored_.advance(time); }
    void on_flush() override { anchored_.flush(); }
    void finish(npupipe_ending /*ending*/) override { anchored_.finish(); }

private:
    template <class InTicks, class Timed>
    core::BatchRef convert(core::BatchRef batch) {
        batch = outlet_.own(std::move(batch));
        const std::span records = batch->records<InTicks>();
        fitted_.is_in_session() ? fitted_.convert(records) : anchored_.convert(records);
        batch->relabel<Timed>();
        return batch;
    }

    core::Outlet& outlet_;
    AnchoredClocks anchored_{outlet_};
    FittedClocks fitted_{outlet_};
};

}  // namespace

core::ComponentType clock_type() {
    return {
        .name = "clock",
        .help =
            "Converts ticks to nanoseconds since the Unix epoch. It estimates a capture's offsets, and fits a live "
            "source's clocks.",
        .accepts = core::tick_records | core::timed_records | core::tables,
        .consumes = core::tick_records,
        .produces = core::timed_records,
        .make = core::make_actor<Clock>,
        .emitted_tables = {clock_fits_table},
    };
}

}  // namespace npupipe::actors
