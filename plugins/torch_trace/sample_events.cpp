#include "torch_trace/sample_events.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string_view>

namespace npupipe::torch_trace {

/// One counter of one table. In its name and its keys, {id} stands for the row's cell in that column. Rows of one time
/// that give the same name make one event, which has the greatest value for each key.
struct SampleCounter {
    struct Process {
        std::string_view table;
        Layer layer;
        std::string_view name;
    };
    struct Value {
        std::string_view key;
        std::string_view column;  ///< empty for 0
        double factor = 1;
        std::string_view divisor;  ///< a column
        bool is_rounded = false;   ///< to three decimals
    };

    Process process;
    std::string_view name;
    std::array<Value, 4> values;
    std::int64_t thread = 0;
};

namespace {

namespace sampled {
using Process = SampleCounter::Process;
constexpr Process hbm{"hbm_samples", Layer::hbm, "HBM"};
constexpr Process ddr{"ddr_samples", Layer::ddr, "DDR"};
constexpr Process llc{"llc_samples", Layer::llc, "LLC"};
constexpr Process pcie{"pcie_samples", Layer::pcie, "PCIe"};
constexpr Process hccs{"hccs_samples", Layer::hccs, "HCCS"};
constexpr Process nic{"nic_samples", Layer::nic, "NIC"};
constexpr Process roce{"roce_samples", Layer::roce, "RoCE"};
constexpr Process qos{"qos_samples", Layer::qos, "QoS"};
constexpr Process accelerators{"accelerator_samples", Layer::accelerators, "Acc PMU"};
constexpr Process soc{"soc_samples", Layer::soc, "Stars Soc Info"};
constexpr Process sio{"sio_samples", Layer::sio, "SIO"};
constexpr Process links{"chip_link_samples", Layer::chip_links, "Stars Chip Trans"};
constexpr Process cpu{"host_cpu_samples", Layer::host_cpu, "CPU Usage"};
constexpr Process memory{"host_memory_samples", Layer::host_memory, "Memory Usage"};

/// The vendor's efficiency is a fraction, and its megabit has 2^20 bits.
constexpr double efficiency = 8.0 / (1 << 20);
constexpr std::array<SampleCounter::Value, 4> received{{
    {"Rx Bandwidth Efficiency", "rx_byte_rate", efficiency, "speed", true},
    {"Rx Packets", "rx_packet_rate"},
    {"Rx Error Rate", "rx_errors", 1, "rx_packets"},
    {"Rx Dropped Rate", "rx_dropped", 1, "rx_packets"},
}};
constexpr std::array<SampleCounter::Value, 4> sent{{
    {"Tx Bandwidth Efficiency", "tx_byte_rate", efficiency, "speed", true},
    {"Tx Packets", "tx_packet_rate"},
    {"Tx Error Rate", "tx_errors", 1, "tx_packets"},
    {"Tx Dropped Rate", "tx_dropped", 1, "tx_packets"},
}};
constexpr std::int64_t pa_thread = 111'111;
constexpr std::int64_t pcie_thread = 100'010;

constexpr auto counters = std::to_array<SampleCounter>({
    {hbm, "HBM {stack}/Read", {{{"Read(MB/s)", "read"}}}},
    {hbm, "HBM {stack}/Write", {{{"Write(MB/s)", "write"}}}},
    {ddr, "DDR/Read", {{{"Read(MB/s)", "read"}}}},
    {ddr, "DDR/Write", {{{"Write(MB/s)", "write"}}}},
    {llc, "LLC {cache} {mode}/Hit Rate", {{{"Hit Rate(%)", "hit_rate", 0.01, "", true}}}},
    {llc, "LLC {cache} {mode}/Throughput", {{{"Throughput(MB/s)", "throughput"}}}},
    {pcie, "PCIe_post", {{{"Tx", "tx_post_avg"}, {"Rx", "rx_post_avg"}}}},
    {pcie, "PCIe_nonpost", {{{"Tx", "tx_nonpost_avg"}, {"Rx", "rx_nonpost_avg"}}}},
    {pcie, "PCIe_cpl", {{{"Tx", "tx_cpl_avg"}, {"Rx", "rx_cpl_avg"}}}},
    {pcie, "PCIe_nonpost_latency", {{{"Tx", "tx_latency_avg"}, {"Rx", ""}}}},
    {hccs, "Tx", {{{"Tx(MB/s)", "tx"}}}},
    {hccs, "Rx", {{{"Rx(MB/s)", "rx"}}}},
    {nic, "Port {port}/Rx", received},
    {nic, "Port {port}/Tx", sent},
    {roce, "Port {port}/Rx", received},
    {roce, "Port {port}/Tx", sent},
    {qos, "QoS {event}", {{{"value", "bandwidth"}}}},
    {accelerators, "read_bandwidth", {{{"value", "read_bandwidth"}}}},
    {accelerators, "write_bandwidth", {{{"value", "write_bandwidth"}}}},
    {accelerators, "read_ost", {{{"value", "read_ost"}}}},
    {accelerators, "write_ost", {{{"value", "write_ost"}}}},
    {soc, "L2 Buffer Bw Level", {{{"L2 Buffer Bw Level", "l2_buffer_level"}}}},
    {soc, "Mata Bw Level", {{{"Mata Bw Level", "mata_level"}}}},
    {sio, "req_rx", {{{"die {die}", "req_rx"}}}},
    {sio, "rsp_rx", {{{"die {die}", "rsp_rx"}}}},
    {sio, "snp_rx", {{{"die {die}", "snp_rx"}}}},
    {sio, "dat_rx", {{{"die {die}", "dat_rx"}}}},
    {sio, "req_tx", {{{"die {die}", "req_tx"}}}},
    {sio, "rsp_tx", {{{"die {die}", "rsp_tx"}}}},
    {sio, "snp_tx", {{{"die {die}", "snp_tx"}}}},
    {sio, "dat_tx", {{{"die {die}", "dat_tx"}}}},
    {links, "PA Link Rx", {{{"PA Link Rx", "pa_rx"}, {"PA Link ID", "link"}}}, pa_thread},
    {links, "PA Link Tx", {{{"PA Link Tx", "pa_tx"}, {"PA Link ID", "link"}}}, pa_thread},
    {links, "PCIE Read Bandwidth", {{{"PCIE Read Bandwidth", "pcie_read"}, {"PCIE ID", "link"}}}, pcie_thread},
    {links, "PCIE Write Bandwidth", {{{"PCIE Write Bandwidth", "pcie_write"}, {"PCIE ID", "link"}}}, pcie_thread},
    {cpu, "CPU {cpu}", {{{"Usage(%)", "usage"}}}},
    {memory, "Memory Usage", {{{"Usage(%)", "usage"}}}},
});
}  // namespace sampled

std::optional<double> number_in(Table table, std::size_t row, std::string_view id) {
    if (id.empty()) return 0;
    const npupipe_cell cell = table.cell(row, id);
    if (cell.type == NPUPIPE_CELL_INTEGER) return static_cast<double>(cell.value.integer);
    return cell.type == NPUPIPE_CELL_REAL ? std::optional{cell.value.real} : std::nullopt;
}

std::optional<double> value_in(Table table, std::size_t row, const SampleCounter::Value& value) {
    const std::optional<double> number = number_in(table, row, value.column);
    if (!number) return std::nullopt;
    const double divisor = value.divisor.empty() ? 1 : number_in(table, row, value.divisor).value_or(0);
    const double result = divisor == 0 ? 0 : *number * value.factor / divisor;
    return value.is_rounded ? std::nearbyint(result * 1000) / 1000 : result;
}

std::string filled_in(std::string_view pattern, Table table, std::size_t row) {
    std::string text;
    for (std::size_t open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
        const std::size_t close = pattern.find('}');
        const std::string_view id = pattern.substr(open + 1, close - open - 1);
        const npupipe_cell cell = table.cell(row, id);
        text += pattern.substr(0, open);
        if (cell.type == NPUPIPE_CELL_INTEGER) text += std::to_string(cell.value.integer);
        if (cell.type == NPUPIPE_CELL_TEXT) {
            const std::string_view word = to_string_view(cell.value.text);
            text += id != "mode" ? word : word == "write" ? "Write" : "Read";
        }
        pattern.remove_prefix(close + 1);
    }
    return text += pattern;
}

}  // namespace

void SampleEvents::add(Table table) {
    for (const SampleCounter& counter : sampled::counters) {
        if (counter.process.table == table.name()) add(counter, table);
    }
}

void SampleEvents::add(const SampleCounter& counter, Table table) {
    const bool is_hosts = !table.find_id("device_id");
    const bool joins_rows = counter.process.layer != Layer::chip_links;  // each link has events of its own
    for (std::size_t row = 0; row < table.row_count(); ++row) {
        if (!value_in(table, row, counter.values.front())) continue;
        const Key key{&counter,
                      is_hosts ? host_device : static_cast<std::uint32_t>(table.cell(row, "device_id").value.integer)};
        const std::int64_t time_ns = table.cell(row, "timestamp_ns").value.integer;
        std::string name = filled_in(counter.name, table, row);
        Open& open = open_[key];
        if (!joins_rows || open.time_ns != time_ns || open.name != name) write(key, open);
        open.time_ns = time_ns;
        open.name = std::move(name);
        for (const SampleCounter::Value& value : counter.values) {
            if (value.key.empty()) break;
            double& greatest = open.values[filled_in(value.key, table, row)];
            greatest = std::max(greatest, value_in(table, row, value).value_or(0));
        }
    }
}

void SampleEvents::write(const Key& key, Open& open) {
    if (open.values.empty()) return;
    const auto& [counter, device] = key;
    const Track track{events_.process(counter->process.layer, device, counter->process.name), counter->thread};
    const npupipe_text name{open.name.c_str(), static_cast<std::uint32_t>(open.name.size()), 0};
    Event& event = events_.begin(&name).text("", &name).raw(R"(,"ph":"C")").on(track);
    event.instant(R"(,"ts":)", open.time_ns);
    std::string_view opening = R"(,"args":{")";
    for (const auto& [label, value] : open.values)
        event.raw(std::exchange(opening, R"(,")")).raw(label).real(R"(":)", value);
    event.end("}");
    open.values.clear();
}

void SampleEvents::finish() {
    for (auto& [key, open] : open_) write(key, open);
}

}  // namespace npupipe::torch_trace
