#include "database/profile_database.hpp"

#include <fmt/core.h>

#include <cmath>

#include "support/parsing.hpp"
#include "tables/side_tables.hpp"

namespace npupipe::imports {
namespace {

void read_session(const DatabaseReading& reading) {
    const Database& database = reading.database;
    NameCache& names = reading.staging.names;
    npupipe_capture& capture = reading.staging.facts.capture;
    if (Query row = database.select("SESSION_TIME_INFO", {"startTimeNs", "endTimeNs"}); row.next()) {
        if (is_plausible(row.integer(0), 0)) capture.start_ns = row.integer(0);
        if (is_plausible(row.integer(1), 0)) capture.end_ns = row.integer(1);
    }
    if (Query row = database.select("HOST_INFO", {"hostUid", "hostName"}); row.next()) {
        capture.host_uid = names.optional(row.text(0));
        capture.host_name = names.optional(row.text(1));
    }
    if (Query row = database.select("NPU_INFO", {"name"}); row.next()) {
        constexpr std::string_view brand = "Ascend";
        if (row.text(0).starts_with(brand)) capture.chip = names.optional(row.text(0).substr(brand.size()));
    }
    if (Query row = database.select("RANK_DEVICE_MAP", {"rankId", "deviceId"}); row.next()) {
        if (row.id(0) != NPUPIPE_NONE) capture.rank = row.id(0);
        if (row.id(1) < max_devices) reading.staging.facts.usual_device = row.id(1);
    }
    constexpr std::string_view ranked = "ascend_pytorch_profiler_";
    const std::string stem = database.path().stem();
    if (capture.rank == NPUPIPE_NONE && stem.starts_with(ranked)) {
        capture.rank = text::number<std::uint32_t>(stem.substr(ranked.size())).value_or(NPUPIPE_NONE);
    }
}

/// analysis.db itself holds times as doubles. Negative for one that is absent or out of range.
std::int64_t ns_in(const Query& row, int column, std::int64_t ns_per_unit) {
    const double value = row.is_null(column) ? -1 : row.real(column);
    if (!(value >= 0 && value * static_cast<double>(ns_per_unit) < static_cast<double>(max_time_ns))) return -1;
    const double whole = std::floor(value);
    return static_cast<std::int64_t>(whole) * ns_per_unit +
           std::llround((value - whole) * static_cast<double>(ns_per_unit));
}

}  // namespace

bool DatabaseReading::check_times(std::int64_t start_ns, std::int64_t end_ns, std::string_view table) const {
    staging.advance();
    if (start_ns >= 0 && end_ns >= start_ns && is_plausible(start_ns, end_ns - start_ns)) return true;
    const std::string detail = fmt::format("{}: a row of {} has impossible times", database.path().string(), table);
    staging.account.note(core::reason::record_corrupt, 1, {.detail = detail});
    return false;
}

void read_database(const std::filesystem::path& path, Staging& staging) {
    const Database database{path, [&] { staging.advance(); }};
    DatabaseStrings strings{database, staging.names};
    const DatabaseReading reading{database, strings, staging};
    const std::uint64_t third = std::filesystem::file_size(path) / 3;
    read_session(reading);
    for (const auto read : {read_database_tasks, read_database_host, read_database_samples}) {
        read(reading);
        staging.advance(third);
    }
}

void read_analysed_steps(const std::filesystem::path& path, Staging& staging) {
    const Database database{path, [&] { staging.advance(); }};
    Query row = database.select("StepTraceTime", {"deviceId", "step", "computing", "communication_not_overlapped",
                                                  "communication", "free", "stage", "bubble", "preparing"});
    while (row.next()) {
        const auto time = [&](int column) { return ns_in(row, column, 1000); };
        const std::uint32_t device = row.id(0) == NPUPIPE_NONE ? staging.facts.usual_device : row.id(0);
        const std::uint32_t step = text::number<std::uint32_t>(row.text(1)).value_or(NPUPIPE_NONE);
        if (!add_step_totals({{0, device}, step, time(2), time(3), time(4), time(5), time(6), time(7), time(8)},
                             staging)) {
            staging.account.note(core::reason::record_corrupt, 1, {.detail = path.native()});
        }
    }
}

void read_analysed_collectives(const std::filesystem::path& path, Staging& staging, const TakeCollective& take) {
    const Database database{path, [&] { staging.advance(); }};
    Query row =
        database.select("CommAnalyzerTime", {"hccl_op_name", "group_name", "step", "start_timestamp", "elapse_time",
                                             "transit_time", "wait_time", "synchronization_time", "type"});
    while (row.next()) {
        if (row.text(0).starts_with("Total Op Info")) continue;
        take({row.text(0),
              row.text(1),
              row.text(2),
              row.text(8) == "p2p",
              ns_in(row, 3, 1000),
              ns_in(row, 4, 1'000'000),
              {ns_in(row, 5, 1'000'000), ns_in(row, 6, 1'000'000), ns_in(row, 7, 1'000'000)}});
    }
}

}  // namespace npupipe::imports
