// Reads a database's memory records and sampled counters.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "database/profile_database.hpp"

namespace npupipe::imports {
namespace {

/// Calls a function for each row whose first two columns are a plausible time and device.
template <class Take>
void for_each_sample(const DatabaseReading& reading, std::string_view table,
                     std::initializer_list<std::string_view> columns, Take take) {
    for (Query row = reading.database.select(table, columns); row.next();) {
        const actors::Stamp at{row.integer(0), row.is_null(1) ? reading.staging.facts.usual_device : row.id(1)};
        if (at.device < max_devices && reading.check_times(at.time_ns, at.time_ns, table)) take(at, row);
    }
}

/// -1 for a value that is absent or impossible.
std::int64_t bytes_in(const Query& row, int column) {
    return is_plausible(0, row.integer(column)) ? row.integer(column) : -1;
}

void read_operator_allocations(const DatabaseReading& reading) {
    // Some releases spell these columns with underscores.
    Query row = reading.database.select(
        "OP_MEMORY",
        {"name", "size", "allocationTime|allocation_time", "releaseTime|release_time", "duration",
         "allocationTotalAllocated|allocation_total_allocated", "allocationTotalReserved|allocation_total_reserved",
         "releaseTotalAllocated|release_total_allocated", "releaseTotalReserved|release_total_reserved",
         "deviceId|device_id"});
    while (row.next()) {
        const std::int64_t allocated_ns = std::max<std::int64_t>(row.integer(2), 0);
        const std::int64_t released_ns = std::max<std::int64_t>(row.integer(3), 0);
        const actors::Stamp at{std::max(allocated_ns, released_ns), row.id(9)};
        if (at.device >= max_devices || !reading.check_times(at.time_ns, at.time_ns, "OP_MEMORY")) continue;
        reading.staging.operator_memory.add({at, reading.strings.name(row.integer(0)), bytes_in(row, 1), allocated_ns,
                                             released_ns, is_plausible(0, row.integer(4)) ? row.integer(4) : -1,
                                             bytes_in(row, 5), bytes_in(row, 6), bytes_in(row, 7), bytes_in(row, 8)});
    }
}

void read_memory(const DatabaseReading& reading) {
    Staging& staging = reading.staging;
    DatabaseStrings& strings = reading.strings;
    const auto add_use = [&](const actors::Stamp& at, const Query& row) {
        staging.memory_use.add({at, strings.name(row.integer(2)), bytes_in(row, 3), bytes_in(row, 4)});
    };
    for_each_sample(reading, "MEMORY_RECORD",
                    {"timestamp|time_stamp", "deviceId|device_id", "component", "totalAllocated|total_allocated",
                     "totalReserved|total_reserved"},
                    add_use);
    // torch_npu's table includes these, which are the graph engine's.
    if (staging.memory_use.empty()) {
        for_each_sample(reading, "NPU_OP_MEM",
                        {"timestampNs", "deviceId", "component", "totalAllocate", "totalReserve"}, add_use);
    }
    read_operator_allocations(reading);

    const auto size = [](const Query& row, int column) {
        return static_cast<std::uint64_t>(std::max<std::int64_t>(bytes_in(row, column), 0));
    };
    for_each_sample(
        reading, "NPU_MODULE_MEM", {"timestampNs", "deviceId", "moduleId", "totalReserved"},
        [&](const actors::Stamp& at, const Query& row) {
            const Name name = strings.enumerator("ENUM_MODULE", row.integer(2));
            staging.module_memory.add({at, row.id(2), name != nullptr ? name : staging.names("other"), size(row, 3)});
        });
    for_each_sample(reading, "NPU_MEM", {"timestampNs", "deviceId", "type", "ddr", "hbm"},
                    [&](const actors::Stamp& at, const Query& row) {
                        staging.device_memory.add(
                            {at, core::view(strings.name(row.integer(2))) != "app", size(row, 3), size(row, 4)});
                    });
}

/// The counters get the names that they have in the vendor's trace.
void read_counters(const DatabaseReading& reading) {
    Staging& staging = reading.staging;
    const auto add = [&](const actors::Stamp& at, std::string_view group, const std::string& name,
                         std::string_view unit, double value) {
        if (std::isfinite(value))
            staging.counters.add({at, staging.names(group), staging.names(name), staging.names.optional(unit), value});
    };
    const auto direction = [&](const Query& row, int column) {
        return core::view(reading.strings.name(row.integer(column))) == "write" ? "Write" : "Read";
    };
    constexpr double mebibyte = 1 << 20;
    for_each_sample(reading, "AICORE_FREQ", {"timestampNs", "deviceId", "freq"},
                    [&](const actors::Stamp& at, const Query& row) {
                        add(at, "AI Core Freq", "AI Core Freq", "MHz", row.real(2));
                        staging.add_frequency({at.time_ns, at.device, row.id(2)});
                    });
    for_each_sample(reading, "HBM", {"timestampNs", "deviceId", "hbmId", "type", "bandwidth"},
                    [&](const actors::Stamp& at, const Query& row) {
                        add(at, "HBM", fmt::format("HBM {}/{}", row.integer(2), direction(row, 3)), "MB/s",
                            row.real(4) / mebibyte);
                    });
    for_each_sample(reading, "DDR", {"timestampNs", "deviceId", "read", "write"},
                    [&](const actors::Stamp& at, const Query& row) {
                        add(at, "DDR", "DDR/Read", "MB/s", row.real(2) / mebibyte);
                        add(at, "DDR", "DDR/Write", "MB/s", row.real(3) / mebibyte);
                    });
    for_each_sample(reading, "LLC", {"timestampNs", "deviceId", "llcId", "mode", "hitRate", "throughput"},
                    [&](const actors::Stamp& at, const Query& row) {
                        const std::string cache = fmt::format("LLC {} {}", row.integer(2), direction(row, 3));
                        add(at, "LLC", cache + "/Hit Rate", "%", row.real(4));
                        add(at, "LLC", cache + "/Throughput", "MB/s", row.real(5) / mebibyte);
                    });
}

}  // namespace

void read_database_samples(const DatabaseReading& reading) {
    read_memory(reading);
    read_counters(reading);
}

}  // namespace npupipe::imports
