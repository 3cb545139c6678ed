#include "transforms/pmu/pmu_decode.hpp"

#include "decode/capture_record.hpp"
#include "transforms/pmu/metrics.hpp"

namespace npupipe::actors {
namespace {

class PmuDecode final : public core::Actor {
public:
    PmuDecode(const Options& /*options*/, core::Outlet& outlet) : outlet_{outlet} {}

    void on_batch(core::BatchRef batch) override {
        if (batch->holds<CaptureRecord>()) {
            adopt_capture(*batch, capture_);
            if (capture_->pmu) batch = add_columns(outlet_.own(std::move(batch)));
        } else if (metrics_ && batch->holds<npupipe_task>()) {
            batch = outlet_.own(std::move(batch));
            for (npupipe_task& task : batch->records<npupipe_task>()) {
                if (task.pmu != nullptr) decode(task, batch->arena());
            }
        }
        outlet_.emit(std::move(batch));
    }

private:
    core::BatchRef add_columns(core::BatchRef batch) {
        metrics_.emplace(capture_->chip->family, *capture_->pmu);
        for (const std::string& group : metrics_->unknown_groups()) {
            outlet_.account().note(core::reason::group_unknown, 1, {.detail = group});
        }
        std::vector<npupipe_metric> columns;
        for (const PmuMetrics::Header& header : metrics_->headers()) {
            columns.push_back({outlet_.names().intern(header.name), header.style});
        }
        npupipe_capture& capture = batch->records<CaptureRecord>().front().capture;
        capture.metrics = batch->arena().copy<npupipe_metric>(columns);
        capture.metric_count = static_cast<std::uint32_t>(columns.size());
        return batch;
    }

    void decode(npupipe_task& task, core::Arena& arena) {
        const DeviceInfo& device = *capture_->device(task.device);
        const core::Place place{task.device, task.start_ns};
        if (task.pmu->overflowed != 0) {
            outlet_.account().note(core::reason::counters_overflowed, 1, place);
            if (capture_->chip->family == wire::Family::ascend_310b) return;  // only there the vendor prints no values
        } else if (PmuMetrics::is_impossible(task, device)) {
            outlet_.account().note(core::reason::counters_impossible, 1, place);
        }
        const std::span<double> values = arena.allocate<double>(metrics_->headers().size());
        metrics_->compute(task, device, values);
        task.metrics = values.data();
    }

    core::Outlet& outlet_;
    std::shared_ptr<const CaptureInfo> capture_;
    std::optional<PmuMetrics> metrics_;
};

}  // namespace

core::ComponentType pmu_decode_type() {
    return {
        .name = "pmu_decode",
        .help = "Works out each task's PMU columns, such as pipe ratios and bandwidths, from its raw counters.",
        .accepts = core::timed_records | core::tables,
        .make = core::make_actor<PmuDecode>,
    };
}

}  // namespace npupipe::actors
