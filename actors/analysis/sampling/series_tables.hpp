// The table of each sampled series. It has a row for each sample, whose values fill the columns at its end.
#pragma once

#include <array>
#include <cstddef>

#include "record/sample.hpp"
#include "support/columns.hpp"

namespace npupipe::actors {

namespace sample_column {

inline constexpr ColumnType time = column::instant("timestamp_ns", "Timestamp(us)", "When the sample was taken");
inline constexpr ColumnType start =
    column::instant("timestamp_ns", "Timestamp(us)", "When the sample's interval began");

constexpr ColumnType rate(const char* id, const char* header, const char* help) {
    return column::real(id, header, help).in("MB/s");
}
constexpr ColumnType share(const char* id, const char* header, const char* help) {
    return column::real(id, header, help).in("%");
}

inline constexpr std::array memory{rate("read", "Read(MB/s)", "What was read since the last sample"),
                                   rate("write", "Write(MB/s)", "What was written since the last sample")};

inline constexpr std::array pcie{
    rate("tx_post_min", "Tx Post Min(MB/s)", "The lowest rate of posted requests, such as writes, that were sent"),
    rate("tx_post_max", "Tx Post Max(MB/s)", "The highest rate of posted requests that were sent"),
    rate("tx_post_avg", "Tx Post Avg(MB/s)", "The mean rate of posted requests that were sent"),
    rate("tx_nonpost_min", "Tx Nonpost Min(MB/s)", "The lowest rate of other requests, such as reads, that were sent"),
    rate("tx_nonpost_max", "Tx Nonpost Max(MB/s)", "The highest rate of other requests that were sent"),
    rate("tx_nonpost_avg", "Tx Nonpost Avg(MB/s)", "The mean rate of other requests that were sent"),
    rate("tx_cpl_min", "Tx Cpl Min(MB/s)", "The lowest rate of answers that were sent"),
    rate("tx_cpl_max", "Tx Cpl Max(MB/s)", "The highest rate of answers that were sent"),
    rate("tx_cpl_avg", "Tx Cpl Avg(MB/s)", "The mean rate of answers that were sent"),
    column::real("tx_latency_min", "Tx Latency Min(us)", "The shortest wait for an answer").in("us"),
    column::real("tx_latency_max", "Tx Latency Max(us)", "The longest wait for an answer").in("us"),
    column::real("tx_latency_avg", "Tx Latency Avg(us)", "The mean wait for an answer").in("us"),
    rate("rx_post_min", "Rx Post Min(MB/s)", "The lowest rate of posted requests that were received"),
    rate("rx_post_max", "Rx Post Max(MB/s)", "The highest rate of posted requests that were received"),
    rate("rx_post_avg", "Rx Post Avg(MB/s)", "The mean rate of posted requests that were received"),
    rate("rx_nonpost_min", "Rx Nonpost Min(MB/s)", "The lowest rate of other requests that were received"),
    rate("rx_nonpost_max", "Rx Nonpost Max(MB/s)", "The highest rate of other requests that were received"),
    rate("rx_nonpost_avg", "Rx Nonpost Avg(MB/s)", "The mean rate of other requests that were received"),
    rate("rx_cpl_min", "Rx Cpl Min(MB/s)", "The lowest rate of answers that were received"),
    rate("rx_cpl_max", "Rx Cpl Max(MB/s)", "The highest rate of answers that were received"),
    rate("rx_cpl_avg", "Rx Cpl Avg(MB/s)", "The mean rate of answers that were received"),
};

inline constexpr std::array port{
    column::device,
    time,
    column::integer("port", "Port", "The port's number"),
    column::real("rx_packet_rate", "Rx Packets(1/s)", "The packets received in a second").in("1/s"),
    column::real("rx_byte_rate", "Rx(B/s)", "The bytes received in a second").in("B/s"),
    column::integer("rx_packets", "Rx Packets", "The driver's count of packets received"),
    column::integer("rx_bytes", "Rx Bytes", "The driver's count of bytes received").in("bytes"),
    column::integer("rx_errors", "Rx Errors", "The driver's count of packets received with errors"),
    column::integer("rx_dropped", "Rx Dropped", "The driver's count of packets dropped on arrival"),
    share("rx_use", "Rx Use(%)", "The rate of receiving, as a share of the port's speed"),
    column::real("tx_packet_rate", "Tx Packets(1/s)", "The packets sent in a second").in("1/s"),
    column::real("tx_byte_rate", "Tx(B/s)", "The bytes sent in a second").in("B/s"),
    column::integer("tx_packets", "Tx Packets", "The driver's count of packets sent"),
    column::integer("tx_bytes", "Tx Bytes", "The driver's count of bytes sent").in("bytes"),
    column::integer("tx_errors", "Tx Errors", "The driver's count of packets sent with errors"),
    column::integer("tx_dropped", "Tx Dropped", "The driver's count of packets dropped before sending"),
    share("tx_use", "Tx Use(%)", "The rate of sending, as a share of the port's speed"),
    column::integer("speed", "Speed(Mbit/s)", "The port's speed").in("Mbit/s"),
};

inline constexpr std::array network{
    column::integer("mac_tx_pfc", "MAC Tx PFC", "The pause frames sent"),
    column::integer("mac_rx_pfc", "MAC Rx PFC", "The pause frames received"),
    column::integer("mac_tx_bytes", "MAC Tx Bytes", "All bytes sent").in("bytes"),
    column::real("mac_tx_rate", "MAC Tx(B/s)", "All bytes sent in a second").in("B/s"),
    column::integer("mac_rx_bytes", "MAC Rx Bytes", "All bytes received").in("bytes"),
    column::real("mac_rx_rate", "MAC Rx(B/s)", "All bytes received in a second").in("B/s"),
    column::integer("mac_tx_bad_bytes", "MAC Tx Bad Bytes", "The bytes of bad frames sent").in("bytes"),
    column::integer("mac_rx_bad_bytes", "MAC Rx Bad Bytes", "The bytes of bad frames received").in("bytes"),
    column::integer("roce_tx_packets", "RoCE Tx Packets", "The RoCE packets sent"),
    column::integer("roce_rx_packets", "RoCE Rx Packets", "The RoCE packets received"),
    column::integer("roce_tx_errors", "RoCE Tx Errors", "The bad RoCE packets sent"),
    column::integer("roce_rx_errors", "RoCE Rx Errors", "The bad RoCE packets received"),
    column::integer("roce_tx_cnp", "RoCE Tx CNP", "The notices of congestion sent"),
    column::integer("roce_rx_cnp", "RoCE Rx CNP", "The notices of congestion received"),
    column::integer("roce_retries", "RoCE Retries", "The RoCE packets that were sent again"),
    column::integer("nic_tx_bytes", "NIC Tx Bytes", "The bytes that the NIC sent").in("bytes"),
    column::real("nic_tx_rate", "NIC Tx(B/s)", "The bytes that the NIC sent in a second").in("B/s"),
    column::integer("nic_rx_bytes", "NIC Rx Bytes", "The bytes that the NIC received").in("bytes"),
    column::real("nic_rx_rate", "NIC Rx(B/s)", "The bytes that the NIC received in a second").in("B/s"),
};

inline constexpr std::array sio{
    rate("req_rx", "Req Rx(MB/s)", "Requests received"), rate("rsp_rx", "Rsp Rx(MB/s)", "Responses received"),
    rate("snp_rx", "Snp Rx(MB/s)", "Snoops received"),   rate("dat_rx", "Dat Rx(MB/s)", "Data received"),
    rate("req_tx", "Req Tx(MB/s)", "Requests sent"),     rate("rsp_tx", "Rsp Tx(MB/s)", "Responses sent"),
    rate("snp_tx", "Snp Tx(MB/s)", "Snoops sent"),       rate("dat_tx", "Dat Tx(MB/s)", "Data sent"),
};

}  // namespace sample_column

inline constexpr auto hbm_samples_table =
    declare_table("hbm_samples", "A row for each sample of an HBM stack.", column::device, sample_column::time,
                  column::integer("stack", "Stack", "The stack's number"), sample_column::memory);

inline constexpr auto ddr_samples_table = declare_table("ddr_samples", "A row for each sample of the DDR memory.",
                                                        column::device, sample_column::time, sample_column::memory);

inline constexpr auto llc_samples_table =
    declare_table("llc_samples", "A row for each sample of a last-level cache.", column::device, sample_column::time,
                  column::integer("cache", "Cache", "The cache's number"),
                  column::text("mode", "Mode", "What was counted: read or write"),
                  sample_column::share("hit_rate", "Hit Rate(%)", "The share of requests that the cache could serve"),
                  sample_column::rate("throughput", "Throughput(MB/s)", "Its traffic, by the vendor's formula"));

inline constexpr auto pcie_samples_table = declare_table("pcie_samples", "A row for each sample of the PCIe link.",
                                                         column::device, sample_column::time, sample_column::pcie);

inline constexpr auto hccs_samples_table =
    declare_table("hccs_samples", "A row for each sample of the HCCS links between devices.", column::device,
                  sample_column::time, sample_column::rate("tx", "Tx(MB/s)", "What was sent since the last sample"),
                  sample_column::rate("rx", "Rx(MB/s)", "What was received since the last sample"));

inline constexpr auto nic_samples_table =
    declare_table("nic_samples", "A row for each sample of a port's ordinary network traffic.", sample_column::port);

inline constexpr auto roce_samples_table =
    declare_table("roce_samples", "A row for each sample of a port's RoCE traffic.", sample_column::port);

inline constexpr auto network_samples_table = declare_table(
    "network_samples", "A row for each sample of the network interface. Each count is since the last sample.",
    column::device, sample_column::time, sample_column::network);

inline constexpr auto qos_samples_table =
    declare_table("qos_samples", "A row for each sample of a class of memory traffic.", column::device,
                  sample_column::time, column::text("event", "Event", "The class, such as 1:AIC_DAT_QOS"),
                  sample_column::rate("bandwidth", "Bandwidth(MB/s)", "Its traffic"));

inline constexpr auto accelerator_samples_table = declare_table(
    "accelerator_samples", "A row for each sample of an accelerator's memory traffic. A level has no unit.",
    column::device, sample_column::time, column::integer("accelerator", "Accelerator", "The accelerator's number"),
    column::integer("read_bandwidth", "Read Bandwidth", "The level of its reading"),
    column::integer("write_bandwidth", "Write Bandwidth", "The level of its writing"),
    column::integer("read_ost", "Read Outstanding", "The level of its reads that wait for an answer"),
    column::integer("write_ost", "Write Outstanding", "The level of its writes that wait for an answer"));

inline constexpr auto soc_samples_table =
    declare_table("soc_samples", "A row for each sample of the traffic within the chip. A level has no unit.",
                  column::device, sample_column::time,
                  column::integer("l2_buffer_level", "L2 Buffer Bw Level", "The level of the L2 buffer's traffic"),
                  column::integer("mata_level", "Mata Bw Level", "The level of the traffic to memory"));

inline constexpr auto sio_samples_table =
    declare_table("sio_samples", "A row for each sample of the link between the two dies of a chip.", column::device,
                  sample_column::time, column::integer("die", "Die", "The die's number"), sample_column::sio);

inline constexpr auto chip_link_samples_table = declare_table(
    "chip_link_samples", "A row for each sample of a link that leaves the chip. The vendor gives no unit.",
    column::device, sample_column::time, column::integer("link", "Link", "The number of the PA link or PCIe link"),
    column::integer("pa_rx", "PA Link Rx", "What a PA link received"),
    column::integer("pa_tx", "PA Link Tx", "What a PA link sent"),
    column::integer("pcie_write", "PCIE Write Bandwidth", "What was written over a PCIe link"),
    column::integer("pcie_read", "PCIE Read Bandwidth", "What was read over a PCIe link"));

inline constexpr auto host_cpu_samples_table =
    declare_table("host_cpu_samples", "A row for each sample of a host CPU that a thread of the process was on.",
                  sample_column::start, column::text("cpu", "CPU", "The CPU's number, or Avg for the mean of all CPUs"),
                  sample_column::share("usage", "Usage(%)", "The share of its time that the process used"),
                  column::integer("cpus", "CPUs", "How many CPUs the host has"));

inline constexpr auto host_memory_samples_table = declare_table(
    "host_memory_samples", "A row for each sample of the host memory of the process.", sample_column::start,
    sample_column::share("usage", "Usage(%)", "The share of the host's memory that the process held"),
    column::real("used_kb", "Used(KB)", "The memory that the process held").in("KB"),
    column::integer("total_kb", "Total(KB)", "The host's memory").in("KB"));

struct SeriesTable {
    const char* group;  ///< as the vendor's timeline calls it
    TableType type;
    /// The columns before the values are the device and the time, an integer for the part, and a text for the label.
    std::size_t values;

    constexpr std::size_t first_value() const { return type.columns.size() - values; }
};

/// In the order of `Series`.
inline constexpr auto series_tables = std::to_array<SeriesTable>({
    {"HBM", hbm_samples_table, 2},
    {"DDR", ddr_samples_table, 2},
    {"LLC", llc_samples_table, 2},
    {"PCIe", pcie_samples_table, sample_column::pcie.size()},
    {"HCCS", hccs_samples_table, 2},
    {"NIC", nic_samples_table, port_value::speed + 1},
    {"RoCE", roce_samples_table, port_value::speed + 1},
    {"Network", network_samples_table, sample_column::network.size()},
    {"QoS", qos_samples_table, 1},
    {"Acc PMU", accelerator_samples_table, 4},
    {"Stars Soc Info", soc_samples_table, 2},
    {"SIO", sio_samples_table, sample_column::sio.size()},
    {"Stars Chip Trans", chip_link_samples_table, 4},
    {"CPU Usage", host_cpu_samples_table, 2},
    {"Memory Usage", host_memory_samples_table, 3},
});
static_assert(series_tables.size() == static_cast<std::size_t>(Series::host_memory) + 1);

constexpr const SeriesTable& table_of(Series series) { return series_tables[static_cast<std::size_t>(series)]; }

}  // namespace npupipe::actors
