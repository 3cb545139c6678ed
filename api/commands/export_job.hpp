// Exports many profiles side by side, skips those whose result is already there, and merges their summaries.
#pragma once

#include "commands/export_plan.hpp"

namespace npupipe::api {

ExportResult export_job(const std::vector<PlannedExport>& plans, const ExportOptions& options,
                        const ProfileSearch& search);

/// Of a profile that was run.
ProfileResult result_of(const PlannedExport& planned, const Report& report);

}  // namespace npupipe::api
