// The vendor's tables of sampled series, and how each is filled from a table of `summarize`. Rates are in bytes a
// second.
#pragma once

#include <array>

namespace npupipe::sqlite {

struct SampleCopy {
    const char* source;  ///< all its columns wait in raw_<source>, under their ids
    const char* table;
    const char* columns;
    const char* select;  ///< it reads the waiting rows as `samples`
};

inline constexpr const char* port_columns = R"(deviceId INTEGER, timestampNs INTEGER, bandwidth INTEGER,
    rxPacketRate NUMERIC, rxByteRate NUMERIC, rxPackets INTEGER, rxBytes INTEGER, rxErrors INTEGER, rxDropped INTEGER,
    txPacketRate NUMERIC, txByteRate NUMERIC, txPackets INTEGER, txBytes INTEGER, txErrors INTEGER, txDropped INTEGER,
    funcId INTEGER)";

inline constexpr const char* select_port = R"(
    SELECT device_id, timestamp_ns, speed * 1048576, rx_packet_rate, rx_byte_rate, rx_packets, rx_bytes, rx_errors,
        rx_dropped, tx_packet_rate, tx_byte_rate, tx_packets, tx_bytes, tx_errors, tx_dropped, port FROM samples)";

inline constexpr auto sample_copies = std::to_array<SampleCopy>({
    {"hbm_samples", "HBM", "deviceId INTEGER, timestampNs INTEGER, bandwidth NUMERIC, hbmId INTEGER, type INTEGER", R"(
    SELECT device_id, timestamp_ns, CAST(iif(way = 'read', read, write) * 1048576 AS INTEGER), stack, string_id(way)
    FROM samples CROSS JOIN (SELECT 'read' AS way UNION ALL SELECT 'write')
    WHERE iif(way = 'read', read, write) IS NOT NULL)"},

    {"ddr_samples", "DDR", "deviceId INTEGER, timestampNs INTEGER, read NUMERIC, write NUMERIC", R"(
    SELECT device_id, timestamp_ns, CAST(read * 1048576 AS INTEGER), CAST(write * 1048576 AS INTEGER) FROM samples)"},

    {"llc_samples", "LLC",
     "deviceId INTEGER, llcId INTEGER, timestampNs INTEGER, hitRate REAL, throughput INTEGER, mode INTEGER", R"(
    SELECT device_id, cache, timestamp_ns, hit_rate, CAST(throughput * 1048576 AS INTEGER), string_id(mode)
    FROM samples)"},

    {"pcie_samples", "PCIE", R"(deviceId INTEGER, timestampNs INTEGER,
    txPostMin NUMERIC, txPostMax NUMERIC, txPostAvg NUMERIC, txNonpostMin NUMERIC, txNonpostMax NUMERIC,
    txNonpostAvg NUMERIC, txCplMin NUMERIC, txCplMax NUMERIC, txCplAvg NUMERIC, txNonpostLatencyMin NUMERIC,
    txNonpostLatencyMax NUMERIC, txNonpostLatencyAvg NUMERIC, rxPostMin NUMERIC, rxPostMax NUMERIC, rxPostAvg NUMERIC,
    rxNonpostMin NUMERIC, rxNonpostMax NUMERIC, rxNonpostAvg NUMERIC, rxCplMin NUMERIC, rxCplMax NUMERIC,
    rxCplAvg NUMERIC)",
     R"(
    SELECT device_id, timestamp_ns,
        round(tx_post_min * mb), round(tx_post_max * mb), round(tx_post_avg * mb),
        round(tx_nonpost_min * mb), round(tx_nonpost_max * mb), round(tx_nonpost_avg * mb),
        round(tx_cpl_min * mb), round(tx_cpl_max * mb), round(tx_cpl_avg * mb),
        round(tx_latency_min * 1000), round(tx_latency_max * 1000), round(tx_latency_avg * 1000),
        round(rx_post_min * mb), round(rx_post_max * mb), round(rx_post_avg * mb),
        round(rx_nonpost_min * mb), round(rx_nonpost_max * mb), round(rx_nonpost_avg * mb),
        round(rx_cpl_min * mb), round(rx_cpl_max * mb), round(rx_cpl_avg * mb)
    FROM samples, (SELECT 1048576 AS mb))"},

    {"hccs_samples", "HCCS", "deviceId INTEGER, timestampNs INTEGER, txThroughput NUMERIC, rxThroughput NUMERIC", R"(
    SELECT device_id, timestamp_ns, CAST(tx * 1048576 AS INTEGER), CAST(rx * 1048576 AS INTEGER) FROM samples)"},

    {"nic_samples", "NIC", port_columns, select_port},
    {"roce_samples", "ROCE", port_columns, select_port},

    {"network_samples", "NETDEV_STATS", R"(deviceId INTEGER, timestampNs INTEGER,
    macTxPfcPkt INTEGER, macRxPfcPkt INTEGER, macTxByte INTEGER, macTxBandwidth NUMERIC, macRxByte INTEGER,
    macRxBandwidth NUMERIC, macTxBadByte INTEGER, macRxBadByte INTEGER, roceTxPkt INTEGER, roceRxPkt INTEGER,
    roceTxErrPkt INTEGER, roceRxErrPkt INTEGER, roceTxCnpPkt INTEGER, roceRxCnpPkt INTEGER, roceNewPktRty INTEGER,
    nicTxByte INTEGER, nicTxBandwidth NUMERIC, nicRxByte INTEGER, nicRxBandwidth NUMERIC)",
     "SELECT * FROM samples"},

    {"qos_samples", "QOS", "deviceId INTEGER, eventName NUMERIC, bandwidth NUMERIC, timestampNs NUMERIC, dieId NUMERIC",
     "SELECT device_id, string_id('QoS ' || event), bandwidth * 1048576, timestamp_ns, -1 FROM samples"},

    {"accelerator_samples", "ACC_PMU", R"(accId INTEGER, readBwLevel INTEGER, writeBwLevel INTEGER,
    readOstLevel INTEGER, writeOstLevel INTEGER, timestampNs NUMERIC, deviceId INTEGER)",
     "SELECT accelerator, read_bandwidth, write_bandwidth, read_ost, write_ost, timestamp_ns, device_id FROM samples"},

    {"soc_samples", "SOC_BANDWIDTH_LEVEL",
     "l2BufferBwLevel INTEGER, mataBwLevel INTEGER, timestampNs NUMERIC, deviceId INTEGER",
     "SELECT l2_buffer_level, mata_level, timestamp_ns, device_id FROM samples"},

    {"sio_samples", "SIO", R"(deviceId NUMERIC, name NUMERIC, timestampNs NUMERIC,
    rxReq NUMERIC, rxRsp NUMERIC, rxSnp NUMERIC, rxDat NUMERIC, txReq NUMERIC, txRsp NUMERIC, txSnp NUMERIC, txDat NUMERIC)",
     R"(
    SELECT device_id, string_id('die ' || die), timestamp_ns, req_rx * mb, rsp_rx * mb, snp_rx * mb, dat_rx * mb,
        req_tx * mb, rsp_tx * mb, snp_tx * mb, dat_tx * mb
    FROM samples, (SELECT 1048576 AS mb))"},

    {"host_cpu_samples", "CPU_USAGE", "timestampNs NUMERIC, cpuId NUMERIC, usage NUMERIC",
     "SELECT timestamp_ns, cpu, round(usage, 6) FROM samples WHERE cpu != 'Avg'"},

    {"host_memory_samples", "HOST_MEM_USAGE", "timestampNs NUMERIC, usage NUMERIC",
     "SELECT timestamp_ns, usage FROM samples"},
});

}  // namespace npupipe::sqlite
