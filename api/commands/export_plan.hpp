// Checks the options of an export, and builds the standard pipeline for each of its profiles.
#pragma once

#include <npupipe/export.hpp>

#include <filesystem>
#include <vector>

#include "profiles/search.hpp"
#include "results/outputs.hpp"

namespace npupipe::api {

struct PlannedExport {
    FoundProfile profile;
    std::filesystem::path output;
    Config config;
};

/// At least one. Throws UsageError, ConfigError or StartError.
std::vector<PlannedExport> plan_exports(const ExportOptions& options, ProfileSearch& search);

}  // namespace npupipe::api
