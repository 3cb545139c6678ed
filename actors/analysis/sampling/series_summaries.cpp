#include "sampling/series_summaries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "sampling/series_tables.hpp"

namespace npupipe::actors {
namespace {

constexpr auto sample_summary_table =
    declare_table("sample_summary", "A row for each rate or share that was sampled.", column::device.when_empty("host"),
                  column::text("group", "Group", "The unit that it measures, such as HBM"),
                  column::text("name", "Name", "The part of that unit and the figure, such as Stack 0/Read"),
                  column::text("unit", "Unit", "The unit of its values, such as MB/s"),
                  column::integer("samples", "Samples", "How many samples it has"),
                  column::real("mean", "Mean", "Their mean"), column::real("max", "Max", "The greatest of them"));

constexpr std::array mean_traffic{sample_column::rate("read", "Read(MB/s)", "The mean of the samples of reading"),
                                  sample_column::rate("write", "Write(MB/s)", "The mean of the samples of writing")};

constexpr auto hbm_table =
    declare_table("hbm", "A row for each HBM stack, after one with their average.", column::device,
                  column::text("metric", "Metric", "The stack's number, or Average"), mean_traffic);

constexpr auto ddr_table = declare_table("ddr", "A row for each device's DDR memory.", column::device,
                                         column::text("metric", "Metric", "Always Average"), mean_traffic);

constexpr auto llc_table =
    declare_table("llc_read_write", "A row for each last-level cache, after one with their average.", column::device,
                  column::text("mode", "Mode", "What was counted: read or write"),
                  column::text("task", "Task", "The cache's number, or Average"),
                  sample_column::share("hit_rate", "Hit Rate(%)", "The mean of the samples of its hit rate"),
                  sample_column::rate("throughput", "Throughput(MB/s)", "The mean of the samples of its traffic"));

constexpr auto pcie_table = declare_table(
    "pcie", "A row for each kind of PCIe traffic. On a 910B it is the last sample, and else the mean of the samples.",
    column::device, column::text("mode", "Mode", "The kind of traffic, and its unit"),
    column::real("min", "Min", "The lowest value"), column::real("max", "Max", "The highest value"),
    column::real("avg", "Avg", "The mean value"));

constexpr auto hccs_table = declare_table("hccs", "A row for each direction of the HCCS links.", column::device,
                                          column::text("mode", "Mode", "Tx for sending, or Rx for receiving"),
                                          sample_column::rate("max", "Max", "The highest sample"),
                                          sample_column::rate("min", "Min", "The lowest sample"),
                                          sample_column::rate("average", "Average", "The mean of the samples"));

/// The vendor prints each with a decimal point.
constexpr ColumnType port_figure(const char* id, const char* header, const char* help) {
    return column::real(id, header, help).exact();
}

constexpr std::array port_totals{
    column::device,
    column::instant("timestamp_ns", "Timestamp(us)", "The time that the samples span, after the host's boot time"),
    port_figure("bandwidth", "Bandwidth(MB/s)", "The port's speed, which is in Mbit/s in spite of the header"),
    port_figure("rx_efficiency", "Rx Bandwidth efficiency(%)", "The vendor's figure for the share of that received"),
    port_figure("rx_packet_rate", "rxPacket/s", "The vendor's figure for the packets received"),
    port_figure("rx_error_rate", "rxError rate(%)", "The vendor's figure for the errors among those"),
    port_figure("rx_dropped_rate", "rxDropped rate(%)", "The vendor's figure for the drops among those"),
    port_figure("tx_efficiency", "Tx Bandwidth efficiency(%)", "The vendor's figure for the share of the speed sent"),
    port_figure("tx_packet_rate", "txPacket/s", "The vendor's figure for the packets sent"),
    port_figure("tx_error_rate", "txError rate(%)", "The vendor's figure for the errors among those"),
    port_figure("tx_dropped_rate", "txDropped rate(%)", "The vendor's figure for the drops among those"),
    column::integer("port", "funcId", "The port's number"),
};
constexpr auto nic_table = declare_table(
    "nic", "A row for each port, as the vendor sums it up. For true rates, see sample_summary.", port_totals);
constexpr auto roce_table = declare_table(
    "roce", "A row for each RoCE port, as the vendor sums it up. For true rates, see sample_summary.", port_totals);

constexpr auto host_cpu_table =
    declare_table("host_cpu_usage", "One row, on the host's CPUs.", column::device.when_empty("host"),
                  column::integer("total", "Total Cpu Numbers", "How many the host has"),
                  column::integer("occupied", "Occupied Cpu Numbers", "How many had a thread of the process"),
                  column::integer("recommended", "Recommend Cpu Numbers", "How many worked for the process"));

constexpr auto host_memory_table = declare_table(
    "host_mem_usage", "One row, on the host's memory.", column::device.when_empty("host"),
    column::integer("total_kb", "Total Memory(KB)", "What the host has").in("KB"),
    column::real("peak_kb", "Peak Used Memory(KB)", "The most that the process held").in("KB"),
    column::real("recommended_kb", "Recommend Memory(KB)", "The 98th percentile of what it held, and a quarter more")
        .in("KB"));

using Parts = SeriesTotals::Parts;

/// One series of one device.
struct Sampled {
    npupipe_cell device;
    const Parts& parts;
    const SeriesTotals& totals;
    const AnalysisContext& context;

    /// Of a series that has no parts.
    const PartTotals& whole() const { return parts.begin()->second; }
};

npupipe_cell real_if_known(double value) { return std::isnan(value) ? npupipe_cell{} : cell::real(value); }
npupipe_cell whole_number(double value) { return cell::integer(static_cast<std::int64_t>(std::min(value, 0x1p62))); }

/// Calls `add(name, first mean, second mean)` for the average of the parts, and then for each.
template <class Add>
void for_average_and_parts(const Parts& parts, const Add& add) {
    std::array<double, 2> average{};
    for (const auto& [id, part] : parts) {
        for (const std::size_t i : {0U, 1U}) average[i] += part.values[i].mean() / static_cast<double>(parts.size());
    }
    add("Average", real_if_known(average[0]), real_if_known(average[1]));
    for (const auto& [id, part] : parts)
        add(std::to_string(id), real_if_known(part.values[0].mean()), real_if_known(part.values[1].mean()));
}

void sum_up_hbm(const Sampled& series, core::TableBuilder& table) {
    for_average_and_parts(series.parts, [&](const std::string& name, npupipe_cell read, npupipe_cell write) {
        table.add_row({series.device, table.own(name), read, write});
    });
}

void sum_up_ddr(const Sampled& series, core::TableBuilder& table) {
    const PartTotals& ddr = series.whole();
    table.add_row({series.device, table.own("Average"), real_if_known(ddr.values[0].mean()),
                   real_if_known(ddr.values[1].mean())});
}

void sum_up_llc(const Sampled& series, core::TableBuilder& table) {
    for_average_and_parts(series.parts, [&](const std::string& name, npupipe_cell hits, npupipe_cell throughput) {
        table.add_row({series.device, cell::text(series.whole().first.label), table.own(name), hits, throughput});
    });
}

/// The vendor's mean takes the device's mark for "no traffic" as a value, unless every sample has it.
double pcie_mean(const PartTotals& pcie, std::size_t place) {
    const ValueTotals& known = pcie.values[place];
    const auto samples = static_cast<double>(pcie.samples);
    const double marks = (samples - known.count) * pcie_value::in_unit(place, pcie_value::no_least);
    return known.count == 0 ? 0 : (known.sum + marks) / samples;
}

void sum_up_pcie(const Sampled& series, core::TableBuilder& table) {
    constexpr std::array kinds{"Tx_p_avg(MB/s)", "Tx_np_avg(MB/s)", "Tx_cpl_avg(MB/s)", "Tx_latency_avg(us)",
                               "Rx_p_avg(MB/s)", "Rx_np_avg(MB/s)", "Rx_cpl_avg(MB/s)"};
    const PartTotals& pcie = series.whole();
    const auto value = [&](std::size_t place) {
        if (core::view(series.context.capture.chip) != "910B") return cell::real(pcie_mean(pcie, place));
        return cell::real(std::isnan(pcie.last.values[place]) ? 0 : pcie.last.values[place]);
    };
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
        const std::size_t first = kind * pcie_value::per_kind;
        table.add_row({series.device, table.own(kinds[kind]), value(first), value(first + 1), value(first + 2)});
    }
}

void sum_up_hccs(const Sampled& series, core::TableBuilder& table) {
    for (const std::size_t i : {0U, 1U}) {
        const ValueTotals& rate = series.whole().values[i];
        table.add_row({series.device, table.own(i == 0 ? "Tx (MB/s)" : "Rx (MB/s)"), cell::real(rate.most),
                       cell::real(rate.least), real_if_known(rate.mean())});
    }
}

/// The vendor's efficiency, packet rate, error rate and drop rate. It takes the span in ns for one in seconds.
std::array<double, 4> vendors_port_figures(const PartTotals& port, std::size_t direction) {
    const auto ratio = [](double part, double all) { return all == 0 ? 0 : std::nearbyint(1000 * part / all) / 1000; };
    const auto totals = [&](std::size_t value) -> const ValueTotals& { return port.values[direction + value]; };
    const ValueTotals& errors = totals(port_value::errors);
    const ValueTotals& dropped = totals(port_value::dropped);
    if (port.samples == 1) {
        const double packets = totals(port_value::packets).sum;
        return {0, totals(port_value::packet_rate).sum, ratio(errors.sum, packets), ratio(dropped.sum, packets)};
    }
    const auto span_ns = static_cast<double>(port.last.at.time_ns - port.first.at.time_ns);
    const double bits = 8 * (totals(port_value::bytes).most - totals(port_value::bytes).least);
    const double packets = span_ns == 0 ? 0 : totals(port_value::packet_rate).sum;
    return {ratio(bits, span_ns * port.first.values[port_value::speed] * bytes_per_mb), ratio(packets, span_ns),
            100 * ratio(errors.mean(), packets),
            100 * ratio(direction == port_value::sent ? dropped.sum : dropped.mean(), packets)};
}

void sum_up_ports(const Sampled& series, core::TableBuilder& table) {
    for (const auto& [id, port] : series.parts) {
        const std::int64_t boot_ns =
            static_cast<std::int64_t>(port.first.values[port_value::boot_seconds]) * 1'000'000'000 +
            static_cast<std::int64_t>(port.first.values[port_value::boot_ns]);
        std::vector<npupipe_cell> row{series.device,
                                      cell::instant(boot_ns + port.last.at.time_ns - port.first.at.time_ns),
                                      cell::real(port.first.values[port_value::speed])};
        for (const std::size_t direction : {port_value::received, port_value::sent}) {
            for (const double figure : vendors_port_figures(port, direction))
                row.push_back(cell::real(std::nearbyint(1000 * figure) / 1000));
        }
        row.push_back(cell::integer(id));
        table.add_row(row);
    }
}

void sum_up_host_cpu(const Sampled& series, core::TableBuilder& table) {
    std::int64_t occupied = 0;
    std::int64_t working = 0;
    for (const auto& [id, cpu] : series.parts) {
        if (id == NPUPIPE_NONE) continue;  // their average
        ++occupied;
        working += cpu.values[0].most > 0 ? 1 : 0;
    }
    table.add_row(
        {series.device, whole_number(series.whole().first.values[1]), cell::integer(occupied), cell::integer(working)});
}

/// The vendor's amounts go through a percentage with six decimals.
void sum_up_host_memory(const Sampled& series, core::TableBuilder& table) {
    const PartTotals& memory = series.whole();
    const double total_kb = memory.first.values[2];
    const auto vendors = [&](double kb) { return std::nearbyint(1e8 * kb / total_kb) / 1e8 * total_kb; };
    table.add_row({series.device, whole_number(total_kb), cell::real(vendors(memory.values[1].most)),
                   cell::real(vendors(series.totals.host_memory_kb_at(0.98)) / 0.8)});
}

struct VendorSummary {
    Series series;
    TableType type;
    void (*add_rows)(const Sampled& series, core::TableBuilder& table);
};

constexpr auto vendor_summaries = std::to_array<VendorSummary>({
    {Series::hbm, hbm_table, sum_up_hbm},
    {Series::ddr, ddr_table, sum_up_ddr},
    {Series::llc, llc_table, sum_up_llc},
    {Series::pcie, pcie_table, sum_up_pcie},
    {Series::hccs, hccs_table, sum_up_hccs},
    {Series::nic, nic_table, sum_up_ports},
    {Series::roce, roce_table, sum_up_ports},
    {Series::host_cpu, host_cpu_table, sum_up_host_cpu},
    {Series::host_memory, host_memory_table, sum_up_host_memory},
});

npupipe_cell device_or_host(std::uint32_t device) {
    return device == NPUPIPE_NONE ? npupipe_cell{} : cell::integer(device);
}

void add_part_summary(const SeriesTable& of, const PartTotals& part, core::TableBuilder& table) {
    std::string prefix;
    for (const npupipe_column& column : of.type.columns.first(of.first_value())) {
        if (column.type == NPUPIPE_CELL_TEXT) {
            prefix += fmt::format("{} {}/", column.header, core::view(part.first.label));
        } else if (column.type == NPUPIPE_CELL_INTEGER && std::string_view{column.id} != column::device.raw.id) {
            prefix += fmt::format("{} {}/", column.header, part.first.part);
        }
    }
    for (std::size_t i = 0; i < of.values; ++i) {
        const npupipe_column& column = of.type.columns[of.first_value() + i];
        const ValueTotals& value = part.values[i];
        if (column.type != NPUPIPE_CELL_REAL || value.count == 0) continue;
        table.add_row({device_or_host(part.first.at.device), table.own(of.group),
                       table.own(prefix + std::string{split_header(column.header).first}), table.own(column.unit),
                       whole_number(value.count), cell::real(value.mean()), cell::real(value.most)});
    }
}

}  // namespace

std::vector<TableType> series_summary_tables() {
    std::vector<TableType> tables{sample_summary_table};
    for (const VendorSummary& summary : vendor_summaries) tables.push_back(summary.type);
    return tables;
}

void write_series_summaries(const SeriesTotals& totals, const AnalysisContext& context, core::Batch& tables) {
    core::TableBuilder all{context.names, sample_summary_table};
    for (const auto& [key, parts] : totals.all()) {
        for (const auto& [id, part] : parts) add_part_summary(table_of(key.first), part, all);
    }
    all.write_to(tables);

    for (const VendorSummary& summary : vendor_summaries) {
        core::TableBuilder table{context.names, summary.type};
        for (const auto& [key, parts] : totals.all()) {
            if (key.first == summary.series)
                summary.add_rows({device_or_host(key.second), parts, totals, context}, table);
        }
        table.write_to(tables);
    }
}

}  // namespace npupipe::actors
