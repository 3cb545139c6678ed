#include "csv/kernel_details.hpp"

#include <utility>

namespace npupipe::csv {

std::string KernelDetails::header(std::string op_summary_header) const {
    const std::string step = has_steps_ ? "Step Id," : "";
    if (is_brief_)
        return step + "Device_id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Wait Time(us),Block Dim\n";
    using Renaming = std::pair<std::string_view, std::string_view>;
    for (const auto& [from, to] : {Renaming{"Op Name,OP Type", "Name,Type"},
                                   Renaming{"Task Type,Task Start Time(us),Task Duration(us),Task Wait Time(us)",
                                            "Accelerator Core,Start Time(us),Duration(us),Wait Time(us)"}}) {
        op_summary_header.replace(op_summary_header.find(from), from.size(), to);
    }
    return step + op_summary_header;
}

void KernelDetails::write(output::File& file, Task task, const TaskRows::Written& row) const {
    char* out = file.room(row.whole.size() + output::max_integer);
    if (const auto step = task.step(); step && has_steps_) out = output::write_unsigned(out, *step);
    if (has_steps_) *out++ = ',';
    if (is_brief_) {
        for (const std::string_view cells : row.brief) out = output::write(out, cells);
        out[-1] = '\n';
    } else {
        out = output::write(out, row.whole);
    }
    file.commit(out);
}

}  // namespace npupipe::csv
