#include "transforms/pmu_decode.hpp"

#include "decode/capture_record.hpp"
#include "decode/pmu_columns.hpp"
#include "pypto/leaf_pmu_columns.hpp"

namespace npupipe::actors {
namespace {

constexpr Option group{
    "pmu", "",
    "A PMU group's name or number, to decode the counters as. By default it is the capture's own group. If the capture "
    "names none, it is the group in PYPTO_PROF_PMU_EVENT_TYPE or PROF_PMU_EVENT_TYPE"};

std::string check_group(const Options& options) {
    const std::string problem = options[group].empty() ? "" : wire::problem_on_every_chip(options[group]);
    return problem.empty() ? "" : "pmu: " + problem;
}

class PmuDecode final : public core::Actor {
public:
    PmuDecode(const Options& options, core::Outlet& outlet)
        : outlet_{outlet}, choice_{options[group]}, leaf_columns_{choice_, outlet.names(), outlet.account()} {}

    void on_batch(core::BatchRef batch) override {
        if (batch->holds<CaptureRecord>()) {
            adopt_capture(*batch, capture_);
            if (capture_->pmu) {
                batch = outlet_.own(std::move(batch));
                columns_.emplace(*capture_, choice_, outlet_.account()).add_columns(*batch, outlet_.names());
            }
        } else if (columns_ && batch->holds<npupipe_task>()) {
            batch = outlet_.own(std::move(batch));
            columns_->add_values(*batch);
        } else if (batch->holds<CoreRound>()) {
            leaf_columns_.add_device(*batch->records<CoreRound>().front().source);
        } else if (!leaf_columns_.empty() && batch->holds<npupipe_core_task>()) {
            batch = outlet_.own(std::move(batch));
            leaf_columns_.add_values(*batch);
        }
        outlet_.emit(std::move(batch));
    }

private:
    core::Outlet& outlet_;
    std::string choice_;
    std::shared_ptr<const CaptureInfo> capture_;
    std::optional<PmuColumns> columns_;
    LeafPmuColumns leaf_columns_;
};

}  // namespace

core::ComponentType pmu_decode_type() {
    return {
        .name = "pmu_decode",
        .help =
            "Works out the PMU columns of tasks and leaf tasks, such as pipe ratios and bandwidths, from their raw "
            "counters.",
        .options = {group.raw()},
        .accepts = core::timed_records | core::tables,
        .check = check_group,
        .make = core::make_actor<PmuDecode>,
    };
}

}  // namespace npupipe::actors
