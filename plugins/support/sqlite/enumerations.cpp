#include "sqlite/enumerations.hpp"

#include <npupipe/records.hpp>

#include <charconv>
#include <string>

namespace npupipe::sqlite {
namespace {

constexpr Enumeration::Entry reserved{255, "RESERVED"};
constexpr Enumeration::Entry absent{65534, "N/A"};
constexpr Enumeration::Entry invalid{65535, "INVALID_TYPE"};

// clang-format off
const Enumeration overlap_types{"ENUM_OVERLAP_ANALYSIS_TYPE", {
    {0, "COMPUTE"}, {1, "COMMUNICATION"}, {2, "COMM_NOT_OVERLAP_COMP"}, {3, "FREE"}, {65535, "RESERVE"},
}};
const Enumeration modules{"ENUM_MODULE", {
    {0, "SLOG"}, {1, "IDEDD"}, {2, "SCC"}, {3, "HCCL"}, {4, "FMK"}, {5, "CCU"}, {6, "DVPP"}, {7, "RUNTIME"},
    {8, "CCE"}, {9, "HDC"}, {10, "DRV"}, {11, "NET"}, {22, "DEVMM"}, {23, "KERNEL"}, {24, "LIBMEDIA"}, {25, "CCECPU"},
    {27, "ROS"}, {28, "HCCP"}, {29, "ROCE"}, {30, "TEFUSION"}, {31, "PROFILING"}, {32, "DP"}, {33, "APP"}, {34, "TS"},
    {35, "TSDUMP"}, {36, "AICPU"}, {37, "LP"}, {38, "TDT"}, {39, "FE"}, {40, "MD"}, {41, "MB"}, {42, "ME"},
    {43, "IMU"}, {44, "IMP"}, {45, "GE"}, {47, "CAMERA"}, {48, "ASCENDCL"}, {49, "TEEOS"}, {50, "ISP"}, {51, "SIS"},
    {52, "HSM"}, {53, "DSS"}, {54, "PROCMGR"}, {55, "BBOX"}, {56, "AIVECTOR"}, {57, "TBE"}, {58, "FV"}, {60, "TUNE"},
    {61, "HSS"}, {62, "FFTS"}, {63, "OP"}, {64, "UDF"}, {65, "HICAID"}, {66, "TSYNC"}, {67, "AUDIO"}, {68, "TPRT"},
    {69, "ASCENDCKERNEL"}, {70, "ASYS"}, {71, "ATRACE"}, {72, "RTC"}, {73, "SYSMONITOR"}, {74, "AMP"},
    {75, "ADETECT"}, {76, "MBUFF"}, {77, "CUSTOM"},
}};

}  // namespace

const Enumeration copy_operations{"ENUM_MEMCPY_OPERATION", {
    {0, "host to host"}, {1, "host to device"}, {2, "device to host"}, {3, "device to device"}, {4, "managed memory"},
    {5, "addr device to device"}, {6, "host to device ex"}, {7, "device to host ex"}, {65535, "other"},
}};
const Enumeration api_types{"ENUM_API_TYPE", {
    {5000, "runtime"}, {5500, "communication"}, {10000, "node"}, {15000, "model"}, {20000, "acl"},
}};
const Enumeration hccl_data_types{"ENUM_HCCL_DATA_TYPE", {
    {0, "INT8"}, {1, "INT16"}, {2, "INT32"}, {3, "FP16"}, {4, "FP32"}, {5, "INT64"}, {6, "UINT64"}, {7, "UINT8"},
    {8, "UINT16"}, {9, "UINT32"}, {10, "FP64"}, {11, "BFP16"}, {12, "INT128"},
    {14, "HIF8", Release::cann_9_0}, {15, "FP8E4M3", Release::cann_9_0}, {16, "FP8E5M2", Release::cann_9_0},
    {17, "FP8E8M0", Release::cann_9_0}, reserved, absent, invalid,
}};
const Enumeration link_types{"ENUM_HCCL_LINK_TYPE", {
    {0, "ON_CHIP"}, {1, "HCCS"}, {2, "PCIE"}, {3, "ROCE"}, {4, "SIO"}, {5, "HCCS_SW"}, {6, "STANDARD_ROCE"},
    {7, "UB", Release::latest}, {8, "UBoE", Release::latest}, reserved, absent, invalid,
}};
const Enumeration transport_types{"ENUM_HCCL_TRANSPORT_TYPE", {
    {0, "SDMA"}, {1, "RDMA"}, {2, "LOCAL"}, {3, "UB", Release::cann_9_0}, {4, "ROCE", Release::latest},
    reserved, absent, invalid,
}};
const Enumeration rdma_types{"ENUM_HCCL_RDMA_TYPE", {
    {0, "RDMA_SEND_NOTIFY"}, {1, "RDMA_SEND_PAYLOAD"}, reserved, absent, invalid,
}};
const Enumeration event_types{"ENUM_MSTX_EVENT_TYPE", {
    {0, "marker"}, {1, "push/pop"}, {2, "start/end"}, {3, "marker_ex"},
}};
// clang-format on

std::optional<std::int64_t> Enumeration::find(std::string_view name) const {
    for (const Entry& entry : entries) {
        if (entry.name == name) return entry.id;
    }
    std::uint16_t number = 0;
    const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
    if (error != std::errc{} || end != name.data() + name.size()) return std::nullopt;
    return number;
}

std::int64_t Enumeration::id_of(const npupipe_text* name) const {
    return name == nullptr ? absent.id : find(to_string_view(name)).value_or(invalid.id);
}

void create_enumerations(Database& database, Release release) {
    for (const Enumeration* enumeration : {&api_types, &hccl_data_types, &link_types, &transport_types, &rdma_types,
                                           &event_types, &overlap_types, &copy_operations, &modules}) {
        if (enumeration == &overlap_types && release != Release::latest) continue;
        const std::string table = enumeration->table;
        database.execute("CREATE TABLE " + table + " (id INTEGER PRIMARY KEY, name TEXT)");
        Statement insert{database, "INSERT INTO " + table + " VALUES (?, ?)"};
        for (const auto& [id, name, since] : enumeration->entries) {
            if (since <= release) insert.run(id, name);
        }
    }
}

}  // namespace npupipe::sqlite
