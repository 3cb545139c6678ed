#include "timeline/table_notes.hpp"

#include <array>
#include <optional>

#include "timeline/arguments.hpp"

namespace npupipe::timeline {
namespace {

/// One way to draw each row of a table. Most fields are the ids of columns, and empty if there is no such column.
struct Drawing {
    std::string_view table;
    const TrackKind* kind;
    Text category;
    std::string_view device = "device_id";
    std::string_view family;  ///< of tracks, which their labels start with
    std::string_view track;   ///< its number or label
    std::string_view prefix;  ///< of the name; not an id
    std::string_view name;
    // A slice needs two of these three, and a counter the first.
    std::string_view start;
    std::string_view end;
    std::string_view duration;
    bool is_on_device_clock = false;
    std::string_view value;
    std::array<std::string_view, 6> details;
};

constexpr Drawing counter(std::string_view table, const TrackKind& kind, std::string_view track, std::string_view time,
                          std::string_view value, std::string_view device = "device_id") {
    return {.table = table, .kind = &kind, .device = device, .track = track, .start = time, .value = value};
}

constexpr std::array drawings{
    Drawing{.table = "steps",
            .kind = &kinds::steps,
            .category = "training_step",
            .prefix = "Step",
            .name = "step",
            .start = "start_ns",
            .duration = "time_ns",
            .details = {"kind", "source", "kernels", "busy_ns", "idle_ns", "late_launches_ns"}},
    Drawing{.table = "layers",
            .kind = &kinds::layers,
            .category = "layer",
            .prefix = "Layer",
            .name = "layer",
            .start = "start_ns",
            .duration = "time_ns",
            .details = {"kind", "step", "pass", "kernels", "busy_ns"}},
    Drawing{.table = "idle_gaps",
            .kind = &kinds::idle_gaps,
            .category = "idle",
            .prefix = "Idle:",
            .name = "cause",
            .start = "start_ns",
            .duration = "time_ns",
            .details = {"previous", "next", "stream", "call"}},
    Drawing{.table = "step_trace",
            .kind = &kinds::iterations,
            .category = "iteration",
            .track = "model_id",
            .prefix = "Iteration",
            .name = "iteration_id",
            .end = "iteration_end_ns",
            .duration = "iteration_time_ns",
            .is_on_device_clock = true,
            .details = {"iteration_refresh_ns", "data_aug_bound_ns"}},
    Drawing{.table = "step_trace",
            .kind = &kinds::iterations,
            .category = "iteration",
            .track = "model_id",
            .prefix = "FP_BP Time",
            .name = "iteration_id",
            .start = "fp_start_ns",
            .end = "bp_end_ns",
            .is_on_device_clock = true},
    Drawing{.table = "msprof_tx",
            .kind = &kinds::host_marks,
            .category = "mark",
            .device = "",
            .track = "tid",
            .name = "message",
            .start = "start_time_ns",
            .end = "end_time_ns",
            .details = {"event_type", "domain", "category", "payload_type", "payload_value"}},
    Drawing{.table = "msprof_tx",
            .kind = &kinds::device_marks,
            .category = "mark",
            .name = "message",
            .start = "device_start_time_ns",
            .end = "device_end_time_ns",
            .is_on_device_clock = true,
            .details = {"event_type", "domain", "tid"}},
    Drawing{.table = "core_stages",
            .kind = &kinds::stages,
            .category = "stage",
            .track = "lane",
            .name = "stage",
            .start = "start_ns",
            .duration = "time_ns",
            .details = {"round", "device_task"}},
    Drawing{.table = "counters",
            .kind = &kinds::counter,
            .family = "group",
            .track = "name",
            .name = "unit",
            .start = "time_ns",
            .value = "value"},
    counter("npu_mem", kinds::ddr, "event", "timestamp_ns", "ddr_kb"),
    counter("npu_mem", kinds::hbm, "event", "timestamp_ns", "hbm_kb"),
    counter("npu_mem", kinds::memory, "event", "timestamp_ns", "memory_kb"),
    counter("npu_module_mem", kinds::module_reserved, "component", "timestamp_ns", "total_reserved_kb"),
    counter("memory_record", kinds::allocated, "component", "timestamp_ns", "total_allocated_kb"),
    counter("memory_record", kinds::reserved, "component", "timestamp_ns", "total_reserved_kb"),
    counter("scope_task_memory", kinds::scope_allocated, "", "time_ns", "total_allocated_bytes", "device"),
    counter("scope_task_memory", kinds::scope_reserved, "", "time_ns", "total_reserved_bytes", "device"),
};

/// A sampled series has a counter track for each part of each device, and for each of these columns.
struct SampleDrawing {
    std::string_view table;
    std::string_view part;  ///< a column, or empty
    std::string_view value;
    TrackKind kind;
};

constexpr SampleDrawing sampled(std::string_view table, std::string_view part, std::string_view value,
                                std::string_view prefix, std::string_view suffix, std::string_view unit) {
    return {table, part, value, {.group = &groups::counters, .prefix = prefix, .suffix = suffix, .unit = unit}};
}

constexpr std::array sample_drawings{
    sampled("hbm_samples", "stack", "read", "HBM ", "/Read", "MB/s"),
    sampled("hbm_samples", "stack", "write", "HBM ", "/Write", "MB/s"),
    sampled("ddr_samples", "", "read", "DDR", "/Read", "MB/s"),
    sampled("ddr_samples", "", "write", "DDR", "/Write", "MB/s"),
    sampled("llc_samples", "cache", "hit_rate", "LLC ", "/Hit Rate", "%"),
    sampled("llc_samples", "cache", "throughput", "LLC ", "/Throughput", "MB/s"),
    sampled("pcie_samples", "", "tx_post_avg", "PCIe", "/Tx Post", "MB/s"),
    sampled("pcie_samples", "", "tx_nonpost_avg", "PCIe", "/Tx Nonpost", "MB/s"),
    sampled("pcie_samples", "", "tx_cpl_avg", "PCIe", "/Tx Cpl", "MB/s"),
    sampled("pcie_samples", "", "tx_latency_avg", "PCIe", "/Tx Latency", "us"),
    sampled("pcie_samples", "", "rx_post_avg", "PCIe", "/Rx Post", "MB/s"),
    sampled("pcie_samples", "", "rx_nonpost_avg", "PCIe", "/Rx Nonpost", "MB/s"),
    sampled("pcie_samples", "", "rx_cpl_avg", "PCIe", "/Rx Cpl", "MB/s"),
    sampled("hccs_samples", "", "tx", "HCCS", "/Tx", "MB/s"),
    sampled("hccs_samples", "", "rx", "HCCS", "/Rx", "MB/s"),
    sampled("nic_samples", "port", "tx_byte_rate", "NIC Port ", "/Tx", "B/s"),
    sampled("nic_samples", "port", "rx_byte_rate", "NIC Port ", "/Rx", "B/s"),
    sampled("roce_samples", "port", "tx_byte_rate", "RoCE Port ", "/Tx", "B/s"),
    sampled("roce_samples", "port", "rx_byte_rate", "RoCE Port ", "/Rx", "B/s"),
    sampled("network_samples", "", "mac_rx_pfc", "Network", "/Pause Frames Received", "frames"),
    sampled("network_samples", "", "roce_retries", "Network", "/RoCE Retries", "packets"),
    sampled("qos_samples", "event", "bandwidth", "QoS ", "", "MB/s"),
    sampled("accelerator_samples", "accelerator", "read_bandwidth", "Accelerator ", "/Read", "level"),
    sampled("accelerator_samples", "accelerator", "write_bandwidth", "Accelerator ", "/Write", "level"),
    sampled("soc_samples", "", "l2_buffer_level", "SoC", "/L2 Buffer", "level"),
    sampled("soc_samples", "", "mata_level", "SoC", "/Mata", "level"),
    sampled("sio_samples", "die", "dat_tx", "SIO Die ", "/Tx", "MB/s"),
    sampled("sio_samples", "die", "dat_rx", "SIO Die ", "/Rx", "MB/s"),
    sampled("chip_link_samples", "link", "pa_tx", "PA Link ", "/Tx", "value"),
    sampled("chip_link_samples", "link", "pa_rx", "PA Link ", "/Rx", "value"),
    sampled("host_cpu_samples", "cpu", "usage", "Host CPU ", "", "%"),
    sampled("host_memory_samples", "", "used_kb", "Host Memory", "", "KB"),
};

/// A column that the table lacks reads as empty.
class Cells {
public:
    Cells(Table table, std::string_view id) : table_{table}, index_{table.find_id(id)} {}

    Text header() const { return index_ ? table_.raw().columns[*index_] : nullptr; }

    npupipe_cell operator[](std::size_t row) const {
        const bool is_known = index_ && table_.declared(*index_).is_known(table_.row(row)[*index_]);
        return is_known ? table_.row(row)[*index_] : npupipe_cell{};
    }

    std::optional<std::int64_t> whole(std::size_t row, npupipe_cell_type type) const {
        const npupipe_cell cell = (*this)[row];
        return cell.type == type ? std::optional{cell.value.integer} : std::nullopt;
    }
    std::uint32_t id(std::size_t row) const {
        return static_cast<std::uint32_t>(whole(row, NPUPIPE_CELL_INTEGER).value_or(NPUPIPE_NONE));
    }
    std::string text(std::size_t row) const {
        const npupipe_cell cell = (*this)[row];
        if (cell.type == NPUPIPE_CELL_INTEGER) return std::to_string(cell.value.integer);
        if (cell.type != NPUPIPE_CELL_TEXT) return "";
        return std::string{to_string_view(cell.value.text).substr(0, max_text + 1)};
    }
    /// In the unit of the column.
    std::optional<double> real(std::size_t row) const {
        return index_ ? table_.declared(*index_).in_unit((*this)[row]) : std::nullopt;
    }

private:
    Table table_;
    std::optional<std::size_t> index_;
};

/// Reads the rows of one table by one drawing.
class Reader {
public:
    Reader(Table table, const Drawing& drawing)
        : drawing_{drawing},
          device_{table, drawing.device},
          family_{table, drawing.family},
          track_{table, drawing.track},
          name_{table, drawing.name},
          start_{table, drawing.start},
          end_{table, drawing.end},
          duration_{table, drawing.duration},
          value_{table, drawing.value} {
        for (const std::string_view id : drawing.details) details_.emplace_back(table, id);
    }

    /// A row without the times, such as a mark that never reached a device, has nothing to draw.
    std::optional<Note> read(std::size_t row) const {
        const std::optional<Interval> time = time_of(row);
        const std::optional<double> value = value_.real(row);
        if (!time || (is_counter() && !value)) return std::nullopt;

        Note note{{drawing_.kind, device_.id(row), track_.id(row), *time, drawing_.is_on_device_clock,
                   drawing_.category, value.value_or(0)}};
        if (note.fixed.number == NPUPIPE_NONE) note.label = track_.text(row);
        if (const std::string family = family_.text(row); !note.label.starts_with(family))
            note.label.insert(0, family + ": ");
        note.name = name_.text(row);
        if (!drawing_.prefix.empty())
            note.name.insert(0, std::string{drawing_.prefix} + (note.name.empty() ? "" : " "));
        for (const Cells& column : details_) {
            const Text header = column.header();
            if (const auto whole = column.whole(row, NPUPIPE_CELL_INTEGER)) {
                note.details.push_back({integer_argument(header, *whole)});
            } else if (const auto real = column.real(row)) {
                note.details.push_back({real_argument(header, *real)});
            } else if (std::string text = column.text(row); !text.empty()) {
                note.details.push_back({text_argument(header, {}), std::move(text)});
            }
        }
        return note;
    }

private:
    bool is_counter() const { return !drawing_.kind->unit.empty(); }

    std::optional<Interval> time_of(std::size_t row) const {
        const auto start_ns = start_.whole(row, NPUPIPE_CELL_INSTANT);
        const auto end_ns = is_counter() ? start_ns : end_.whole(row, NPUPIPE_CELL_INSTANT);
        const auto duration_ns = duration_.whole(row, NPUPIPE_CELL_DURATION);
        if (start_ns && end_ns) return Interval::valid(*start_ns, *end_ns);
        if (start_ns && duration_ns) return Interval::valid(*start_ns, *start_ns + *duration_ns);
        if (end_ns && duration_ns) return Interval::valid(*end_ns - *duration_ns, *end_ns);
        return std::nullopt;
    }

    Drawing drawing_;
    Cells device_;
    Cells family_;
    Cells track_;
    Cells name_;
    Cells start_;
    Cells end_;
    Cells duration_;
    Cells value_;
    std::vector<Cells> details_;
};

}  // namespace

void note_table(Table table, NoteSpool& spool) {
    std::vector<Reader> readers;
    for (const Drawing& drawing : drawings) {
        if (drawing.table == table.name()) readers.emplace_back(table, drawing);
    }
    for (const SampleDrawing& each : sample_drawings) {
        if (each.table == table.name())
            readers.emplace_back(table, counter(each.table, each.kind, each.part, "timestamp_ns", each.value));
    }
    for (std::size_t row = 0; row < table.row_count() && !readers.empty(); ++row) {
        for (const Reader& reader : readers) {
            if (const std::optional<Note> note = reader.read(row)) spool.put(*note);
        }
    }
}

}  // namespace npupipe::timeline
