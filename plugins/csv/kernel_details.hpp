// torch_npu's kernel_details.csv: the rows of op_summary.csv, with their step and under other headers.
#pragma once

#include "csv/task_rows.hpp"

namespace npupipe::csv {

class KernelDetails {
public:
    KernelDetails() = default;
    explicit KernelDetails(Capture capture)
        : has_steps_{capture.has(NPUPIPE_CAPTURE_STEPS)},
          is_brief_{capture.level() == 0 && capture.metrics().empty()} {}

    std::string header(std::string op_summary_header) const;
    void write(output::File& file, Task task, const TaskRows::Written& row) const;

private:
    bool has_steps_ = false;
    bool is_brief_ = false;
};

}  // namespace npupipe::csv
