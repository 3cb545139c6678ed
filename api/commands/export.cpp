#include <npupipe/export.hpp>

#include "commands/export_job.hpp"
#include "commands/running.hpp"

namespace npupipe {
namespace {

ExportResult export_one(const api::PlannedExport& planned, const RunOptions& run, const api::ProfileSearch& search) {
    core::Outputs outputs{{.force = run.force, .files_read = planned.profile.files_at_risk()}, run.stats_files};
    outputs.manifest.inputs = {planned.profile.input};
    outputs.manifest.identity = planned.profile.identity();
    outputs.add_account(planned.output, api::account_name);
    Report report = api::run_to_end(planned.config, outputs, run.threads, run.callbacks);
    search.show(report);
    outputs.conclude(report);
    return {{api::result_of(planned, report)}, report};
}

}  // namespace

ExportResult export_profiles(const ExportOptions& options) {
    api::ProfileSearch search{options.run.callbacks};
    return api::with_public_errors(search, [&] {
        const std::vector<api::PlannedExport> plans = api::plan_exports(options, search);
        for (const std::string& note : search.notes) {
            if (options.run.callbacks.on_note) options.run.callbacks.on_note(note);
        }
        return plans.size() == 1 ? export_one(plans.front(), options.run, search)
                                 : api::export_job(plans, options, search);
    });
}

std::vector<Config> export_pipelines(const ExportOptions& options) {
    api::ProfileSearch search{options.run.callbacks};
    return api::with_public_errors(search, [&] {
        std::vector<Config> configs;
        for (const api::PlannedExport& planned : api::plan_exports(options, search)) {
            if (!planned.profile.archive.empty())
                throw UsageError{"a pipeline cannot read an archive; unpack " + planned.profile.archive.string() +
                                 " first"};
            configs.push_back(planned.config);
        }
        return configs;
    });
}

}  // namespace npupipe
