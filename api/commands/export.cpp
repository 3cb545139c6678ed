#include <npupipe/export.hpp>

#include "commands/export_job.hpp"
#include "commands/running.hpp"

namespace npupipe {
namespace {

ExportResult export_one(const api::PlannedExport& planned, const RunOptions& run) {
    core::Outputs outputs{{.force = run.force, .files_read = planned.files_at_risk()}, run.stats_files};
    outputs.add_account(planned.output, api::account_name);
    Report report = api::run_to_end(planned.config, outputs, run.threads, run.callbacks);
    outputs.conclude(report);
    return {{api::result_of(planned, report)}, report};
}

}  // namespace

ExportResult export_profiles(const ExportOptions& options) {
    return api::with_public_errors([&] {
        const api::ProfileSearch search{options.inputs};
        const std::vector<api::PlannedExport> plans = api::plan_exports(options, search);
        for (const std::string& note : search.notes) {
            if (options.run.callbacks.on_note) options.run.callbacks.on_note(note);
        }
        return plans.size() == 1 ? export_one(plans.front(), options.run) : api::export_job(plans, options);
    });
}

std::vector<Config> export_pipelines(const ExportOptions& options) {
    return api::with_public_errors([&] {
        std::vector<Config> configs;
        for (const api::PlannedExport& planned : api::plan_exports(options, api::ProfileSearch{options.inputs}))
            configs.push_back(planned.config);
        return configs;
    });
}

}  // namespace npupipe
