#include "transforms/correlate.hpp"

#include "join/capture_join.hpp"
#include "join/session_joins.hpp"
#include "table/operator_details.hpp"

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
class Correlate final : public core::Actor {
public:
    Correlate(const Options& options, core::Outlet& outlet)
        : order_{options[order]}, patience_{options[patience]}, has_torch_rows_{options[torch_rows]}, outlet_{outlet} {}

    void on_batch(core::BatchRef batch) override {
        if (batch->holds<SessionMark>()) {
            if (capture_) throw std::runtime_error("works on one capture, but its inputs bring a live source's too");
            if (!sessions_) sessions_.emplace(Join::Settings{order_ != "start", patience_, patience_}, outlet_);
        }
        if (sessions_) return sessions_->add(std::move(batch));
        if (capture_) return capture_->add(std::move(batch));
        if (!batch->holds<CaptureRecord>()) return outlet_.emit(std::move(batch));
        capture_.emplace(std::move(batch), Join::Settings{order_ == "end", patience_, patience_}, has_torch_rows_,
                         outlet_);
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

    void finish(npupipe_ending ending) override {
        if (capture_) capture_->finish(ending);
        if (sessions_) sessions_->finish();
    }

private:
    std::string order_;
    std::chrono::nanoseconds patience_;
    bool has_torch_rows_;
    core::Outlet& outlet_;
    std::optional<CaptureJoin> capture_;
    std::optional<SessionJoins> sessions_;
};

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
        .make = core::make_actor<Correlate>,
        .emitted_tables = {operator_details_table},
    };
}

}  // namespace npupipe::actors
