// The time of a typical step of each kind, and of the run, in parts that add up. `diff` compares them.
#include "diff/work_units.hpp"

#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

class WorkUnitsAnalysis final : public Analysis {
public:
    explicit WorkUnitsAnalysis(AnalysisContext& context) : context_{context} {
        context.shared<ModelResults>().keeps_labels = true;
    }

    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        if (!context_.has_timeline()) return;
        for (const OrderedTask& task : tasks) {
            if (task.is_kernel()) logs_.of(task.device).add(task);
        }
    }

    void write(core::Batch& batch, bool is_last) override {
        if (!is_last) return;
        const auto& models = context_.shared<ModelResults>().devices;
        comparing::WorkTables tables{context_.names};
        const DeviceModel no_model;
        for (const auto& [id, log] : logs_) {
            const auto model = models.find(id);
            comparing::write_work_units(id, log, model == models.end() ? no_model : *model->second,
                                        context_.has(NPUPIPE_CAPTURE_STEPS), tables);
        }
        for (const core::TableBuilder* table : {&tables.units, &tables.parts, &tables.set_apart})
            table->write_to(batch);
    }

private:
    AnalysisContext& context_;
    PerDevice<comparing::TimeLog> logs_;
};

}  // namespace

AnalysisType work_units_analysis() {
    return {.name = "work_units",
            .tables = {comparing::work_units_table, comparing::work_parts_table, comparing::set_apart_table},
            .needs = need::tasks_by_start,
            .make = make_analysis<WorkUnitsAnalysis>,
            .stage = Stage::idle,
            .uses = {"idle", "operators", "steps"}};
}

}  // namespace npupipe::actors
