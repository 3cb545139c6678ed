// Reads a database's tasks and collectives. The tables about tasks are read side by side in the order of their common
// id, so that the time stays in proportion to their size whatever keys and indexes the file has.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "database/profile_database.hpp"
#include "staging/operator_text.hpp"
#include "text/input_file.hpp"

namespace npupipe::imports {
namespace {

/// A table whose first selected column is globalTaskId.
class RowsById {
public:
    RowsById(const Database& database, std::string_view table, std::initializer_list<std::string_view> columns)
        : rows_{database.select(table, columns, "ORDER BY 1, rowid")}, has_row_{rows_.next()} {}

    /// The first unread row with this id, or null. Ids must be asked for in rising order.
    const Query* at(std::int64_t id) {
        while (has_row_ && rows_.integer(0) < id) skip();
        return has_row_ && rows_.integer(0) == id ? &rows_ : nullptr;
    }
    void skip() { has_row_ = rows_.next(); }

private:
    Query rows_;
    bool has_row_;
};

/// TASK_PMU_INFO has a row for each task and metric. The runs of a graph's task share one id, and come in order.
class DatabaseMetrics {
public:
    explicit DatabaseMetrics(const DatabaseReading& reading)
        : rows_{reading.database, "TASK_PMU_INFO", {"globalTaskId", "name", "value"}} {
        constexpr std::size_t max_columns = 256;
        std::vector<npupipe_metric>& metrics = reading.staging.facts.metrics;
        std::set<std::int64_t> seen;
        // Every task has the same metrics, so the first rows show them all.
        for (Query row = reading.database.select("TASK_PMU_INFO", {"name"}, "LIMIT 65536"); row.next();) {
            if (!seen.insert(row.integer(0)).second || metrics.size() == max_columns) continue;
            const std::string header = header_for(reading.strings.text(row.integer(0)));
            // These pipes do not exist on that kind of core, and op_summary.csv has no columns for them.
            if (header.starts_with("aic_vec_time") || header.starts_with("aic_vec_ratio") ||
                header.starts_with("aiv_mte1_") || header.starts_with("aiv_mac_time") ||
                header.starts_with("aiv_mac_ratio"))
                continue;
            columns_[row.integer(0)] = {metrics.size(), header.ends_with("(us)") ? 1000.0 : 1.0};
            metrics.push_back(metric_column(header, reading.staging.names));
        }
        runs_.resize(metrics.size());
        values_.resize(metrics.size());
    }

    /// The values of the next run of this task, or null.
    const double* next_run(std::int64_t id) {
        if (id != id_) load(id);
        bool has_any = false;
        for (std::size_t i = 0; i < values_.size(); ++i) {
            has_any |= run_ < runs_[i].size();
            values_[i] = run_ < runs_[i].size() ? runs_[i][run_] : std::numeric_limits<double>::quiet_NaN();
        }
        ++run_;
        return has_any ? values_.data() : nullptr;
    }

private:
    struct Column {
        std::size_t index;
        double divisor;  ///< the database has times in ns
    };

    /// The header that op_summary.csv has for a metric.
    static std::string header_for(std::string_view name) {
        if (name == "aic_total_time" || name == "total_time") return "aicore_time(us)";
        if (name == "aiv_total_time") return "aiv_time(us)";
        if (name.ends_with("_extra")) name.remove_suffix(std::string_view{"_extra"}.size());
        const bool is_bandwidth = name.find("_bw") != std::string_view::npos;
        return fmt::format("{}{}", name, name.ends_with("_time") ? "(us)" : is_bandwidth ? "(GB/s)" : "");
    }

    void load(std::int64_t id) {
        constexpr std::size_t max_values = 1 << 22;
        id_ = id;
        run_ = 0;
        for (std::vector<double>& values : runs_) values.clear();
        std::size_t count = 0;
        for (const Query* row = rows_.at(id); row != nullptr; rows_.skip(), row = rows_.at(id)) {
            const auto column = columns_.find(row->integer(1));
            if (column == columns_.end() || ++count > max_values) continue;
            runs_[column->second.index].push_back(row->real(2) / column->second.divisor);
        }
    }

    RowsById rows_;
    boost::unordered_flat_map<std::int64_t, Column> columns_;  ///< by the id of their name
    std::int64_t id_ = INT64_MIN;
    std::size_t run_ = 0;
    std::vector<std::vector<double>> runs_;  ///< for each column, its value in each run
    std::vector<double> values_;
};

class DatabaseTasks {
public:
    explicit DatabaseTasks(const DatabaseReading& reading)
        : reading_{reading},
          database_{reading.database},
          strings_{reading.strings},
          staging_{reading.staging},
          kernels_{database_,
                   "COMPUTE_TASK_INFO",
                   {"globalTaskId", "name", "opType", "taskType", "blockNum|blockDim", "mixBlockNum|mixBlockDim",
                    "opState", "hf32Eligible", "inputShapes", "inputDataTypes", "inputFormats", "outputShapes",
                    "outputDataTypes", "outputFormats"}},
          schedulers_{database_, "COMMUNICATION_SCHEDULE_TASK_INFO", {"globalTaskId", "name", "opType", "taskType"}},
          transfers_{database_,
                     "COMMUNICATION_TASK_INFO",
                     {"globalTaskId", "taskType", "groupName", "dataType", "linkType", "transportType", "size",
                      "srcRank", "dstRank", "planeId", "isMaster"}},
          metrics_{reading},
          counter_check_{staging_.facts.metrics} {}

    void read() {
        // The row of a mixed kernel's outer task stands beside that of its sub-task, which is the primary one.
        database_.run(
            "CREATE TEMP TABLE subtasks(device, stream, task, start, type, PRIMARY KEY (device, stream, task, start)) "
            "WITHOUT ROWID");
        database_.run(
            "INSERT OR IGNORE INTO temp.subtasks SELECT deviceId, streamId, taskId, CAST(startNs AS INTEGER), taskType "
            "FROM main.TASK WHERE contextId = 0");
        Query row = database_.query(
            "SELECT globalTaskId, startNs, endNs, deviceId, connectionId, taskType, contextId, streamId, taskId, "
            "modelId, "
            "globalPid, (SELECT type FROM temp.subtasks WHERE device = +deviceId AND stream = +streamId AND task = "
            "+taskId "
            "AND start BETWEEN startNs + 0 AND endNs + 0) FROM main.TASK ORDER BY 1, 2");
        while (row.next()) {
            if (reading_.check_times(row.integer(1), row.integer(2), "TASK")) add(row);
        }
    }

private:
    void add(const Query& row) {
        npupipe_task task{.start_ns = row.integer(1),
                          .end_ns = row.integer(2),
                          .correlation_id = std::uint64_t{row.id(4) + 1U},
                          .host_type = strings_.name(row.integer(5)),
                          .device = row.id(3),
                          .stream = row.id(7),
                          .task_id = row.id(8),
                          .context = row.id(6),
                          .model = row.id(9)};
        if (task.device >= max_devices) return staging_.account.note(core::reason::record_corrupt);
        if (core::view(task.host_type) == "MsTx") return staging_.account.note(core::reason::record_unused);
        if (row.id(10) != NPUPIPE_NONE) staging_.facts.capture.process = row.id(10);
        const bool is_outer = task.context == NPUPIPE_NONE && !row.is_null(11);
        if (is_outer) task.host_type = strings_.name(row.integer(11));
        if (task.context == 0 || (task.context == NPUPIPE_NONE && !is_outer)) task.flags = NPUPIPE_TASK_PRIMARY;

        const std::int64_t id = row.integer(0);
        npupipe_communication communication = blank_communication;
        if (const Query* kernel = kernels_.at(id)) {
            name_operator(*kernel, task);
            add_details(*kernel, task);
        } else if (const Query* scheduler = schedulers_.at(id)) {
            name_operator(*scheduler, task);
        }
        if (const Query* transfer = transfers_.at(id)) {
            communication = communication_of(*transfer);
            task.communication = &communication;
        } else if (is_communication_kernel(core::view(task.op_name))) {
            communication.name = task.op_name;
            task.communication = &communication;
        }
        task.metrics = metrics_.next_run(id);
        if (task.metrics != nullptr && counter_check_.is_impossible(task)) {
            task.flags |= NPUPIPE_TASK_COUNTERS_DOUBTED;
            staging_.account.note(core::reason::counters_impossible, 1, {task.device, task.start_ns});
        }
        const TaskRef ref = staging_.add_task(task);
        if (task.correlation_id == 0) return;
        // Kernels that were launched outside any operator all share one id, which may be that of an unrelated call.
        const bool is_kernel = (task.flags & NPUPIPE_TASK_OPERATOR) != 0;
        staging_.requests.add(
            {is_kernel ? id_of_kernel_launch(task.correlation_id) : id_of_call(task.correlation_id), ref});
    }

    void name_operator(const Query& row, npupipe_task& task) {
        task.op_name = strings_.name(row.integer(1));
        task.op_type = strings_.name(row.integer(2));
        task.core_type = strings_.name(row.integer(3));
        if (task.op_name != nullptr) task.flags |= NPUPIPE_TASK_OPERATOR;
    }

    void add_details(const Query& row, npupipe_task& task) {
        constexpr std::size_t max_known_tensors = 1 << 17;
        const auto count = [&](int column) { return row.id(column) == NPUPIPE_NONE ? 0 : row.id(column); };
        task.block_count = count(4);
        task.mix_block_count = count(5);
        task.flags |=
            detail_flags(core::view(strings_.name(row.integer(6))), core::view(strings_.name(row.integer(7))));

        std::array<std::int64_t, 6> ids{};
        for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = row.integer(8 + static_cast<int>(i));
        if (tensor_count_ > max_known_tensors) {
            tensors_.clear();
            tensor_count_ = 0;
        }
        const auto [known, is_new] = tensors_.try_emplace(ids);
        if (is_new) {
            for (const std::size_t first : {0, 3}) {
                const std::string shapes{strings_.text(ids[first])};
                const std::string types{strings_.text(ids[first + 1])};
                read_tensors(shapes, types, strings_.text(ids[first + 2]), first > 0, staging_.names, known->second);
            }
            tensor_count_ += 1 + known->second.size();
        }
        task.tensors = known->second.data();
        task.tensor_count = static_cast<std::uint32_t>(known->second.size());
    }

    npupipe_communication communication_of(const Query& row) {
        return {.name = strings_.name(row.integer(1)),
                .group = strings_.name(row.integer(2)),
                .data_type = strings_.enumerator("ENUM_HCCL_DATA_TYPE", row.integer(3)),
                .link = strings_.enumerator("ENUM_HCCL_LINK_TYPE", row.integer(4)),
                .transport = strings_.enumerator("ENUM_HCCL_TRANSPORT_TYPE", row.integer(5)),
                .bytes = static_cast<std::uint64_t>(std::max<std::int64_t>(row.integer(6), 0)),
                .local_rank = row.id(7),
                .remote_rank = row.id(8),
                .rank_count = NPUPIPE_NONE,
                .plane = row.id(9),
                .is_master = row.integer(10) > 0 ? 1U : 0U};
    }

    const DatabaseReading& reading_;
    const Database& database_;
    DatabaseStrings& strings_;
    Staging& staging_;
    RowsById kernels_;
    RowsById schedulers_;
    RowsById transfers_;
    DatabaseMetrics metrics_;
    CounterCheck counter_check_;
    std::map<std::array<std::int64_t, 6>, std::vector<npupipe_tensor>> tensors_;  ///< by the ids of their six texts
    std::size_t tensor_count_ = 0;
};

/// A collective's own row lacks its model, and in older releases its device. Its tasks have both.
Query index_devices_of_calls(const Database& database) {
    database.run("CREATE TEMP TABLE calls(id INTEGER PRIMARY KEY, device, model)");
    if (database.has("TASK")) {
        database.run(
            "INSERT OR IGNORE INTO temp.calls SELECT CAST(connectionId AS INTEGER), deviceId, modelId FROM main.TASK "
            "WHERE connectionId >= 0");
    }
    return database.query("SELECT device, model FROM temp.calls WHERE id = ?");
}

void read_database_collectives(const DatabaseReading& reading) {
    Staging& staging = reading.staging;
    DatabaseStrings& strings = reading.strings;
    Query of_call = index_devices_of_calls(reading.database);
    Query row =
        reading.database.select("COMMUNICATION_OP", {"startNs", "endNs", "connectionId", "deviceId", "opName", "opType",
                                                     "groupName", "dataType", "algType", "count", "rankSize"});
    while (row.next()) {
        if (!reading.check_times(row.integer(0), row.integer(1), "COMMUNICATION_OP")) continue;
        npupipe_task task = blank_task;
        task.start_ns = row.integer(0);
        task.end_ns = row.integer(1);
        task.correlation_id = row.id(2) + 1U;
        task.device = row.id(3);
        if (of_call.with(row.integer(2)).next()) {
            if (task.device >= max_devices) task.device = of_call.id(0);
            task.model = of_call.id(1);
        }
        if (task.device >= max_devices) task.device = staging.facts.usual_device;
        task.op_type = strings.name(row.integer(5));

        npupipe_communication communication = blank_communication;
        communication.group = strings.name(row.integer(6));
        communication.data_type = strings.enumerator("ENUM_HCCL_DATA_TYPE", row.integer(7));
        communication.algorithm = strings.name(row.integer(8));
        communication.elements = std::max<std::int64_t>(row.integer(9), 0);
        communication.rank_count = row.id(10);
        std::string_view name = strings.text(row.integer(4)).substr(0, NameCache::max_name_bytes);
        if (name.empty()) name = "(unnamed)";  // STRING_IDS lacks it
        const npupipe_text own{name.data(), static_cast<std::uint32_t>(name.size()), 0};
        make_collective(task, own, communication, staging.facts, staging.names);
        const TaskRef ref = staging.add_task(task);
        if (task.correlation_id != 0) staging.requests.add({id_of_call(task.correlation_id), ref});
    }
}

}  // namespace

void read_database_tasks(const DatabaseReading& reading) {
    const Database& database = reading.database;
    if (database.has("TASK")) {
        for (const std::string_view name : {"globalTaskId", "startNs", "endNs", "deviceId", "connectionId", "taskType",
                                            "contextId", "streamId", "taskId", "modelId", "globalPid"}) {
            if (database.column("TASK", {name}) == "NULL")
                refuse(database.path(), fmt::format("its table TASK has no column {}", name));
        }
        DatabaseTasks{reading}.read();
    }
    if (database.has("COMMUNICATION_OP")) read_database_collectives(reading);
}

}  // namespace npupipe::imports
