#include "sqlite/schema.hpp"

#include <array>
#include <string>

namespace npupipe::sqlite {
namespace {

struct Definition {
    const char* table;
    const char* columns;
    const char* latest_columns = "";  ///< those that only the latest release has after them
};

constexpr std::array definitions{
    Definition{"STRING_IDS", "id INTEGER PRIMARY KEY, value TEXT"},
    Definition{"META_DATA", "name TEXT, value TEXT"},
    Definition{"SESSION_TIME_INFO", "startTimeNs INTEGER, endTimeNs INTEGER"},
    Definition{"HOST_INFO", "hostUid TEXT, hostName TEXT"},
    Definition{"NPU_INFO", "id INTEGER, name TEXT"},
    Definition{"RANK_DEVICE_MAP", "rankId INTEGER, deviceId INTEGER"},
    Definition{"AICORE_FREQ", "deviceId INTEGER, timestampNs NUMERIC, freq INTEGER", ", dieId NUMERIC"},
    Definition{"TASK",
               "startNs INTEGER, endNs INTEGER, deviceId INTEGER, connectionId INTEGER, globalTaskId INTEGER, "
               "globalPid INTEGER, taskType INTEGER, contextId INTEGER, streamId INTEGER, taskId INTEGER, "
               "modelId INTEGER"},
    Definition{"COMPUTE_TASK_INFO",
               "name INTEGER, globalTaskId INTEGER PRIMARY KEY, blockNum INTEGER, mixBlockNum INTEGER, "
               "taskType INTEGER, opType INTEGER, inputFormats INTEGER, inputDataTypes INTEGER, inputShapes INTEGER, "
               "outputFormats INTEGER, outputDataTypes INTEGER, outputShapes INTEGER, attrInfo INTEGER, "
               "opState INTEGER, hf32Eligible INTEGER",
               ", gridDim INTEGER, blockDim INTEGER"},
    Definition{"MEMCPY_INFO", "globalTaskId INTEGER, size INTEGER, memcpyOperation INTEGER"},
    Definition{"TASK_PMU_INFO", "globalTaskId INTEGER, name INTEGER, value NUMERIC"},
    Definition{"CANN_API",
               "startNs INTEGER, endNs INTEGER, type INTEGER, globalTid INTEGER, connectionId INTEGER PRIMARY KEY, "
               "name INTEGER"},
    Definition{"COMMUNICATION_OP",
               "opName INTEGER, startNs INTEGER, endNs INTEGER, connectionId INTEGER, groupName INTEGER, "
               "opId INTEGER PRIMARY KEY, relay INTEGER, retry INTEGER, dataType INTEGER, algType INTEGER, "
               "count NUMERIC, opType INTEGER, deviceId INTEGER",
               ", rankSize INTEGER"},
    Definition{"COMMUNICATION_TASK_INFO",
               "name INTEGER, globalTaskId INTEGER, taskType INTEGER, planeId INTEGER, groupName INTEGER, "
               "notifyId INTEGER, rdmaType INTEGER, srcRank INTEGER, dstRank INTEGER, transportType INTEGER, "
               "size INTEGER, dataType INTEGER, linkType INTEGER, opId INTEGER, isMaster INTEGER, bandwidth NUMERIC"},
    Definition{"COMMUNICATION_SCHEDULE_TASK_INFO",
               "name INTEGER, globalTaskId INTEGER PRIMARY KEY, taskType INTEGER, opType INTEGER"},
    Definition{"OVERLAP_ANALYSIS",
               "id INTEGER PRIMARY KEY, deviceId INTEGER, startNs NUMERIC, endNs NUMERIC, type INTEGER"},
    Definition{"MSTX_EVENTS",
               "startNs INTEGER, endNs INTEGER, eventType INTEGER, rangeId INTEGER, category INTEGER, message INTEGER, "
               "globalTid INTEGER, endGlobalTid INTEGER, domainId INTEGER, connectionId INTEGER"},
    Definition{"STEP_TIME", "id INTEGER, startNs INTEGER, endNs INTEGER"},
    Definition{"NPU_MEM", "type INTEGER, ddr NUMERIC, hbm NUMERIC, timestampNs INTEGER, deviceId INTEGER"},
    Definition{"NPU_MODULE_MEM", "moduleId INTEGER, timestampNs INTEGER, totalReserved NUMERIC, deviceId INTEGER"},
    Definition{"NPU_OP_MEM",
               "operatorName INTEGER, addr INTEGER, type INTEGER, size INTEGER, timestampNs INTEGER, "
               "globalTid INTEGER, totalAllocate NUMERIC, totalReserve NUMERIC, component INTEGER, deviceId INTEGER"},
};

}  // namespace

void create_tables(Database& database, Release release) {
    for (const auto [table, columns, latest_columns] : definitions) {
        database.execute(std::string{"CREATE TABLE "} + table + " (" + columns +
                         (release == Release::latest ? latest_columns : "") + ')');
    }
    if (release == Release::cann_8) {
        database.execute(R"(
            ALTER TABLE COMPUTE_TASK_INFO RENAME blockNum TO blockDim;
            ALTER TABLE COMPUTE_TASK_INFO RENAME mixBlockNum TO mixBlockDim)");
    }
    // Rows come nearly in the order of this index. Making it afterwards would sort through a temporary file.
    database.execute(R"(
        CREATE INDEX CommunicationTaskIndex ON COMMUNICATION_TASK_INFO (globalTaskId);
        INSERT INTO META_DATA VALUES ('SCHEMA_VERSION', '1.2.0'),
            ('SCHEMA_VERSION_MAJOR', '1'), ('SCHEMA_VERSION_MINOR', '2'), ('SCHEMA_VERSION_MICRO', '0'))");
}

void drop_empty_tables(Database& database) {
    for (const Definition& definition : definitions) database.drop_if_empty(definition.table);
}

}  // namespace npupipe::sqlite
