#include "csv/core_rows.hpp"

#include <cmath>

#include "output/csv_cells.hpp"
#include "output/metric.hpp"

namespace npupipe::csv {

void write_core_task(output::File& file, CoreTask task) {
    constexpr std::size_t columns = 15;
    const npupipe_core_task& raw = task.raw();
    const bool is_linked = task.has(NPUPIPE_CORE_TASK_LINKED);
    char* out = file.room(columns * output::max_integer + raw.metric_count * (output::max_real + 1));
    const auto end_cell = [&](char* end) { out = output::write(end, ","); };
    const auto add_text = [&](std::string_view text) { end_cell(output::write(out, text)); };
    const auto add_duration = [&](std::int64_t ns, bool is_known = true) {
        is_known ? end_cell(output::drop_zero_decimals(output::write_thousandths(out, ns))) : add_text(not_available);
    };

    for (const std::uint32_t id : {raw.device, raw.round, raw.device_task, raw.task_id})
        end_cell(output::write_unsigned(out, id));
    task.leaf() ? end_cell(output::write_unsigned(out, raw.leaf)) : add_text(not_available);
    // As after an instant, the tab keeps a spreadsheet from rounding it.
    is_linked ? end_cell(output::write(output::write_unsigned(out, raw.leaf_hash), "\t")) : add_text(not_available);
    end_cell(output::write_unsigned(out, raw.core));
    add_text(task.core_type());
    end_cell(output::write(output::write_thousandths(out, raw.start_ns), "\t"));
    add_duration(raw.end_ns - raw.start_ns);
    add_duration(raw.schedule_wait_ns, is_linked);
    add_duration(raw.wait_ns - raw.schedule_wait_ns, is_linked);
    add_duration(raw.wait_ns);
    add_duration(raw.sync_wait_ns);
    add_text(task.has(NPUPIPE_CORE_TASK_CRITICAL) ? "YES" : is_linked ? "NO" : not_available);
    for (std::size_t i = 0; i < raw.metric_count; ++i) {
        const bool is_known = raw.metrics != nullptr && std::isfinite(raw.metrics[i]);
        is_known ? end_cell(output::write_metric(out, raw.metrics[i], raw.metric_columns[i].style))
                 : add_text(not_available);
    }
    out[-1] = '\n';
    file.commit(out);
}

}  // namespace npupipe::csv
