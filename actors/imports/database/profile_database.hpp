// Reads the unified database that msprof and torch_npu write, and torch_npu's analysis.db.
#pragma once

#include <filesystem>

#include "database/strings.hpp"
#include "staging/staging.hpp"
#include "tables/communication.hpp"

namespace npupipe::imports {

/// ascend_pytorch_profiler*.db or msprof_*.db.
void read_database(const std::filesystem::path& path, Staging& staging);

/// The two tables of analysis.db, which hold the same as step_trace_time.csv and communication.json.
void read_analysed_steps(const std::filesystem::path& path, Staging& staging);
void read_analysed_collectives(const std::filesystem::path& path, Staging& staging, const TakeCollective& take);

/// What the parts of `read_database` work on.
struct DatabaseReading {
    const Database& database;
    DatabaseStrings& strings;
    Staging& staging;

    /// Whether a row's times can be true. If not, the row is noted as lost.
    bool check_times(std::int64_t start_ns, std::int64_t end_ns, std::string_view table) const;
};

void read_database_tasks(const DatabaseReading& reading);
void read_database_host(const DatabaseReading& reading);
void read_database_samples(const DatabaseReading& reading);

}  // namespace npupipe::imports
