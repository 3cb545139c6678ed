#include "torch_trace/table_events.hpp"

#include <fmt/core.h>

namespace npupipe::torch_trace {

/// A row, by the ids of its columns. An empty cell reads as 0 or null.
class TableEvents::Cells {
public:
    Cells(Table table, std::size_t row) : table_{table}, row_{row} {}

    bool has(std::string_view id) const { return table_.cell(row_, id).type != NPUPIPE_CELL_EMPTY; }
    std::int64_t operator[](std::string_view id) const { return has(id) ? table_.cell(row_, id).value.integer : 0; }
    double real(std::string_view id) const { return has(id) ? table_.cell(row_, id).value.real : 0; }
    const npupipe_text* text(std::string_view id) const { return has(id) ? table_.cell(row_, id).value.text : nullptr; }
    std::uint32_t device() const { return static_cast<std::uint32_t>((*this)["device_id"]); }

private:
    Table table_;
    std::size_t row_;
};

void TableEvents::add(Table table) {
    const auto add_row = table.name() == "npu_mem"        ? &TableEvents::add_sample
                         : table.name() == "msprof_tx"    ? &TableEvents::add_mark
                         : table.name() == "stream_marks" ? &TableEvents::add_stream_mark
                         : table.name() == "mc2_phases"   ? &TableEvents::add_mc2_phase
                         : table.name() == "step_trace"   ? &TableEvents::add_iteration
                                                          : nullptr;
    for (std::size_t i = 0; add_row != nullptr && i < table.row_count(); ++i) (this->*add_row)(Cells{table, i});
}

void TableEvents::add_sample(const Cells& row) {
    const Track track{events_.process(Layer::memory, row.device(), "NPU MEM"), 0};
    for (const auto& [id, name] : {std::pair{"ddr_kb", "/DDR"}, {"hbm_kb", "/HBM"}, {"memory_kb", "/Memory"}}) {
        Event& event = events_.begin(row.text("event")).raw("\"").part(row.text("event")).raw(name);
        event.raw(R"(","ph":"C")").on(track).instant(R"(,"ts":)", row["timestamp_ns"]);
        event.real(R"(,"args":{"KB":)", row.real(id)).end("}");
    }
}

void TableEvents::add_mark(const Cells& row) {
    const Track track = events_.track(events_.process(Layer::marks, host_device, program_), row["tid"], "Thread ");
    const npupipe_text* message = row.text("message");
    const npupipe_text* type = row.text("event_type");
    const bool has_id = row.text("domain") != nullptr || to_string_view(type) == "marker_ex";
    Event& event = events_.begin(message, type, row.text("domain")).text("", message);
    event.slice(track, row["start_time_ns"], row["end_time_ns"]).text(R"(,"args":{"event_type":)", type);
    if (!has_id) {
        event.integer(R"(,"Category":")", row["category"]).integer(R"(","Payload_type":)", row["payload_type"]);
        event.number(R"(,"Payload_value":)", static_cast<std::uint64_t>(row["payload_value"]));
        return event.integer(R"(,"Message_type":)", row["message_type"]).end("}");
    }
    event.text(R"(,"domain":)", row.text("domain")).end("}");
    events_.vendor_flow("MsTx", "_", true, row["start_time_ns"], track, row["start_time_ns"]);
}

/// The id of its arrow is its start on the host.
void TableEvents::add_stream_mark(const Cells& row) {
    const std::uint64_t hardware = events_.process(Layer::hardware, row.device(), "Ascend Hardware");
    const Track stream = events_.track(hardware, row["stream_id"], "Stream ");
    Event& event = events_.begin(row.text("message")).text("", row.text("message"));
    event.slice(stream, row["start_ns"], row["end_ns"]).integer(R"(,"args":{"Physic Stream Id":)", stream.thread);
    event.integer(R"(,"Task Id":)", row["task_id"]).end("}");
    events_.vendor_flow("MsTx", "_", false, row["host_start_ns"], stream, row["start_ns"]);
}

void TableEvents::add_mc2_phase(const Cells& row) {
    const std::uint64_t hardware = events_.process(Layer::hardware, row.device(), "Ascend Hardware");
    const Track stream = events_.track(hardware, row["stream_id"], "Stream ");
    Event& event = events_.begin(row.text("phase")).raw("\"").part(row.text("phase")).integer(" ", row["turn"]);
    event.raw("\"").slice(stream, row["start_ns"], row["start_ns"] + row["time_ns"]);
    event.integer(R"(,"args":{"Physic Stream Id":)", stream.thread).integer(R"(,"Task Id":)", row["task_id"]).end("}");
}

void TableEvents::add_iteration(const Cells& row) {
    // The vendor's sum has 32 bits, and wraps for a step outside any model.
    constexpr std::uint32_t first_thread = 70'000;
    const auto model = static_cast<std::uint32_t>(row["model_id"]);
    const Track track{events_.process(Layer::hardware, row.device(), "Ascend Hardware"), model + first_thread};
    events_.name(track, fmt::format("Step Trace(Model ID:{})", model));

    const std::int64_t end_ns = row["iteration_end_ns"];
    Event& event = events_.begin().integer(R"("Iteration )", row["iteration_id"]).raw(R"(","cat":"Iteration Time")");
    event.slice(track, end_ns - row["iteration_time_ns"], end_ns)
        .integer(R"(,"args":{"Iteration ID":)", row["iteration_id"]);
    for (const auto& [key, id] : {std::pair{R"(,"FP Start":)", "fp_start_ns"}, {R"(,"BP End":)", "bp_end_ns"}})
        row[id] == 0 ? event.text(key, nullptr) : event.instant(key, row[id]);
    event.instant(R"(,"Iteration End":)", end_ns)
        .duration(R"x(,"Iteration Time(us)":)x", row["iteration_time_ns"])
        .end("}");
    if (row["fp_start_ns"] != 0 && row["bp_end_ns"] != 0) add_passes(row, track);
    add_reduces(row, track);
}

void TableEvents::add_passes(const Cells& row, const Track& track) {
    const std::int64_t number = row["iteration_id"];
    const std::int64_t forward_ns = row["fp_start_ns"];
    const std::int64_t backward_ns = row["bp_end_ns"];
    const std::int64_t end_ns = row["iteration_end_ns"];

    Event& passes = events_.begin().integer(R"("FP_BP Time )", number).raw(R"(","cat":"FP_BP Time")");
    passes.slice(track, forward_ns, backward_ns).integer(R"(,"args":{"Iteration ID":)", number);
    passes.instant(R"(,"FP Start":)", forward_ns).instant(R"(,"BP End":)", backward_ns);
    passes.duration(R"x(,"FP_BP Time(us)":)x", backward_ns - forward_ns).end("}");

    Event& refresh = events_.begin().integer(R"("Iteration Refresh )", number).raw(R"(","cat":"Iteration Refresh")");
    refresh.slice(track, backward_ns, end_ns).integer(R"(,"args":{"Iteration ID":)", number);
    refresh.instant(R"(,"BP End":)", backward_ns).instant(R"(,"Iteration End":)", end_ns);
    refresh.duration(R"x(,"Iteration Refresh(us)":)x", end_ns - backward_ns).end("}");

    const auto arrow = [&](std::int64_t iteration, std::string_view phase, std::int64_t time_ns) -> Event& {
        Event& event = events_.begin().integer(R"("Data_aug Bound )", iteration).raw(R"(","cat":"Data_aug Bound")");
        // The vendor's id is a text, which Perfetto refuses. The low bits of the process hold its device.
        constexpr std::uint64_t devices = 32;
        event.number(R"(,"id":)", static_cast<std::uint64_t>(track.thread) * devices + track.process % devices);
        event.raw(R"(,"ph":)").raw(phase);
        return event.on(track).instant(R"(,"ts":)", time_ns);
    };
    const std::int64_t bound_ns = row["data_aug_bound_ns"];
    arrow(number - 1, R"("t")", forward_ns).integer(R"(,"args":{"Iteration ID":)", number).end("}");
    arrow(number, R"("s")", backward_ns + bound_ns / 2)
        .duration(R"x(,"args":{"Data_aug Bound(us)":)x", bound_ns)
        .end("}");
}

void TableEvents::add_reduces(const Cells& row, const Track& track) {
    for (int i = 1; row.has(fmt::format("reduce_{}_start_ns", i)); ++i, ++reduces_) {
        const std::int64_t start_ns = row[fmt::format("reduce_{}_start_ns", i)];
        const std::int64_t end_ns = start_ns + row[fmt::format("reduce_{}_duration_ns", i)];
        Event& event = events_.begin().integer(R"("Reduce_)", row["iteration_id"]).number("_", reduces_);
        event.raw(R"(","cat":"Reduce")").slice(track, start_ns, end_ns);
        event.integer(R"(,"args":{"Iteration ID":)", row["iteration_id"]);
        event.number(R"(,"Reduce Start )", reduces_).integer(R"(":")", start_ns);
        event.number(R"(","Reduce End )", reduces_).integer(R"(":")", end_ns).end("\"}");
    }
}

}  // namespace npupipe::torch_trace
