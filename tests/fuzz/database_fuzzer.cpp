// Fuzzes the reader of the unified database. SQLite has fuzzers of its own, so the file is valid, and its values vary.
#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>

#include "fuzz/imported_file.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
    using namespace npupipe::test;
    constexpr std::array<std::string_view, 14> tables{
        "STRING_IDS(id, value)",
        "TASK(startNs, endNs, deviceId, connectionId, globalTaskId, globalPid, taskType, contextId, streamId, taskId, "
        "modelId)",
        "COMPUTE_TASK_INFO(name, globalTaskId, blockNum, taskType, opType, inputShapes, inputDataTypes)",
        "TASK_PMU_INFO(globalTaskId, name, value)",
        "COMMUNICATION_OP(opName, startNs, endNs, connectionId, groupName, deviceId)",
        "COMMUNICATION_TASK_INFO(globalTaskId, taskType, size)",
        "CANN_API(startNs, endNs, type, globalTid, connectionId, name)",
        "PYTORCH_API(startNs, endNs, globalTid, connectionId, name, inputShapes, callchainId, type)",
        "CONNECTION_IDS(id, connectionId)",
        "PYTORCH_CALLCHAINS(id, stack, stackDepth)",
        "STEP_TIME(id, startNs, endNs)",
        "MSTX_EVENTS(startNs, endNs, message)",
        "OP_MEMORY(name, size, allocationTime, releaseTime, deviceId)",
        "HBM(deviceId, timestampNs, bandwidth)"};
    constexpr std::array<std::string_view, 20> values{"0",
                                                      "1",
                                                      "2",
                                                      "3",
                                                      "NULL",
                                                      "-1",
                                                      "4294967295",
                                                      "10000",
                                                      "50002",
                                                      "9223372036854775807",
                                                      "-9223372036854775807",
                                                      "3999999999999999999",
                                                      "1e999",
                                                      "x'00ff'",
                                                      "'\"2,3;\"'",
                                                      "'Dequeue'",
                                                      "'ProfilerStep#1'",
                                                      "'MODEL_EXECUTE'",
                                                      "'hcom_send__1_2_3'",
                                                      "'aic_total_time'"};

    std::string sql = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;";
    for (const std::string_view table : tables) sql += fmt::format("CREATE TABLE {};", table);
    // A byte chooses a table, and each of the next ones a value of its row.
    for (std::size_t at = 0; at < size;) {
        const std::string_view table = tables[input[at++] % tables.size()];
        std::vector<std::string_view> row(std::count(table.begin(), table.end(), ',') + 1);
        for (std::string_view& value : row) value = values[at < size ? input[at++] % values.size() : 0];
        sql += fmt::format("INSERT INTO {} VALUES ({});", table, fmt::join(row, ","));
    }
    static const TempDir dir;
    const std::filesystem::path path = write_file(dir / "input", "");
    sqlite3* database = nullptr;
    sqlite3_open(path.c_str(), &database);
    require_of_import(sqlite3_exec(database, (sql + "COMMIT").c_str(), nullptr, nullptr, nullptr) == SQLITE_OK);
    sqlite3_close(database);
    import_file(path);
    return 0;
}
