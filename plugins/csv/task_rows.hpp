// Formats a task as a row of task_time.csv or op_summary.csv, in the spelling of the vendor's native exporter.
#pragma once

#include <npupipe/records.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "csv/cells.hpp"
#include "output/digits.hpp"
#include "output/file.hpp"
#include "output/text_writer.hpp"

namespace npupipe::csv {

class TaskRows {
public:
    static constexpr std::string_view task_time_header =
        "Device_id,kernel_name,kernel_type,stream_id,task_id,task_time(us),task_start(us),task_stop(us)\n";

    /// A row's text, valid until the next is written to its file.
    struct Written {
        std::string_view whole;
        std::array<std::string_view, 3> brief;  ///< device; name and type; core type to block count. With their commas
    };

    /// Takes the PMU columns. Throws if rows were already written with others.
    void set_metrics(Batch<Metric> metrics);
    std::string op_summary_header() const;

    void write_task_time(output::File& file, const npupipe_task& task);
    Written write_op_summary(output::File& file, const npupipe_task& task);

private:
    /// The end of a device's latest row in op_summary.csv.
    struct PreviousRow {
        std::uint32_t device;
        bool xpu;
        std::int64_t end_ns;
    };

    char* write_wait(char* out, const npupipe_task& task);
    char* write_tensors(char* out, const npupipe_task& task, bool outputs);
    char* write_metrics(char* out, const double* values) const;

    output::TextWriter cells_{text_cell, not_available};
    output::TextWriter items_{list_item, not_available};
    output::InstantWriter instants_;
    std::vector<PreviousRow> previous_rows_;
    std::string metric_headers_;  ///< each after a comma
    std::vector<std::uint32_t> metric_styles_;
};

}  // namespace npupipe::csv
