// Reads what a database holds of the host: API calls, PyTorch's operators and steps, and the application's marks.
#include <fmt/core.h>

#include "database/profile_database.hpp"
#include "traces/torch_events.hpp"

namespace npupipe::imports {
namespace {

// The values of ENUM_API_TYPE.
constexpr std::int64_t runtime_api = 5000;
constexpr std::int64_t communication_api = 5500;
constexpr std::int64_t node_api = 10'000;
constexpr std::int64_t model_api = 15'000;
constexpr std::int64_t queue_api = 50'002;
constexpr std::int64_t python_api = 50'003;

std::string_view level_name(std::int64_t type) {
    if (type == runtime_api) return "runtime";
    if (type == communication_api) return "communication";
    if (type == node_api) return "node";
    return type == model_api ? "model" : "acl";
}

/// The first three columns are the start, the end and globalTid, whose lower half is the thread.
HostRange host_range_of(const Query& row) {
    return {row.integer(0), row.integer(1), static_cast<std::uint32_t>(row.integer(2))};
}

void read_calls(const DatabaseReading& reading) {
    Staging& staging = reading.staging;
    Query row = reading.database.select("CANN_API", {"startNs", "endNs", "globalTid", "connectionId", "type", "name"});
    while (row.next()) {
        if (!reading.check_times(row.integer(0), row.integer(1), "CANN_API")) continue;
        const HostRange range = host_range_of(row);
        const Name name = reading.strings.name(row.integer(5));
        const std::uint64_t id = row.id(3) + 1U;
        staging.add_call(range, staging.names(level_name(row.integer(4))),
                         name != nullptr ? name : staging.names("N/A"), nullptr, id);
        const std::int64_t call_ns = row.integer(4) == node_api ? range.end_ns - range.start_ns : 0;
        if (id == 0) continue;
        staging.launches.add({id_of_call(id), {range.start_ns, range.thread}, call_ns});
        if (row.integer(4) == node_api || core::view(name).find("Launch") != std::string_view::npos) {
            staging.launches.add({id_of_kernel_launch(id), {range.start_ns, range.thread}, call_ns});
        }
    }
}

/// Looks up rows of a table by an id that is not unique in it. The values of one id come in the order of `order`.
Query index_lists(const Database& database, std::string_view table, std::string_view value, std::string_view order) {
    database.run(
        fmt::format("CREATE TEMP TABLE {}_lists(id, place, value, PRIMARY KEY (id, place)) WITHOUT ROWID", table));
    if (database.has(table)) {
        database.run(fmt::format("INSERT OR IGNORE INTO temp.{0}_lists SELECT {1}, {2}, {3} FROM main.{0}", table,
                                 database.column(table, {"id"}), database.column(table, {order}),
                                 database.column(table, {value})));
    }
    return database.query(fmt::format("SELECT value FROM temp.{}_lists WHERE id = ? ORDER BY place LIMIT 1024", table));
}

void read_framework(const DatabaseReading& reading) {
    Staging& staging = reading.staging;
    DatabaseStrings& strings = reading.strings;
    Query connections = index_lists(reading.database, "CONNECTION_IDS", "connectionId", "connectionId");
    Query frames = index_lists(reading.database, "PYTORCH_CALLCHAINS", "stack", "stackDepth");
    Query row = reading.database.select(
        "PYTORCH_API", {"startNs", "endNs", "globalTid", "name", "type", "connectionId", "inputShapes", "callchainId"});
    std::string stack;
    std::string room;
    while (row.next()) {
        if (!reading.check_times(row.integer(0), row.integer(1), "PYTORCH_API")) continue;
        const HostRange range = host_range_of(row);
        const std::string_view name = core::view(strings.name(row.integer(3)));
        const bool is_queue =
            row.is_null(4) ? name.starts_with("Enqueue") || name.starts_with("Dequeue") : row.integer(4) == queue_api;
        if (is_queue) {
            const bool has_id = connections.with(row.integer(5)).next();
            staging.add_queue_event(range, name, has_id ? std::optional{connections.integer(0)} : std::nullopt);
        } else if (row.integer(4) == python_api) {
            staging.add_python_frame(range, name);
        } else {
            stack.clear();
            for (frames.with(row.integer(7)); !row.is_null(7) && frames.next();) {
                stack.append(stack.empty() ? "" : ";").append(core::view(strings.name(frames.integer(0))));
            }
            staging.add_operator(range, name, without_line_breaks(strings.text(row.integer(6)), room), stack);
        }
    }
}

void read_garbage_collections(const DatabaseReading& reading) {
    for (Query row = reading.database.select("GC_RECORD", {"startNs", "endNs", "globalTid"}); row.next();) {
        if (reading.check_times(row.integer(0), row.integer(1), "GC_RECORD"))
            reading.staging.add_python_frame(host_range_of(row), "GC");
    }
}

void read_steps(const DatabaseReading& reading) {
    for (Query row = reading.database.select("STEP_TIME", {"startNs", "endNs", "id"}); row.next();) {
        if (row.id(2) == NPUPIPE_NONE || !reading.check_times(row.integer(0), row.integer(1), "STEP_TIME")) continue;
        reading.staging.add_step({row.integer(0), row.integer(1), reading.staging.facts.capture.process}, row.id(2));
    }
}

void read_messages(const DatabaseReading& reading) {
    Query row =
        reading.database.select("MSTX_EVENTS", {"startNs", "endNs", "globalTid", "eventType", "domainId", "message"});
    while (row.next()) {
        HostRange range = host_range_of(row);
        range.end_ns = std::max(range.start_ns, range.end_ns);  // a mark may have no end
        if (!reading.check_times(range.start_ns, range.end_ns, "MSTX_EVENTS")) continue;
        const std::string_view domain = core::view(reading.strings.name(row.integer(4)));
        reading.staging.add_message(range, reading.strings.text(row.integer(5)), domain, row.id(3));
    }
}

}  // namespace

void read_database_host(const DatabaseReading& reading) {
    read_calls(reading);
    read_framework(reading);
    read_garbage_collections(reading);
    if (reading.staging.facts.steps.empty()) read_steps(reading);
    read_messages(reading);
}

}  // namespace npupipe::imports
