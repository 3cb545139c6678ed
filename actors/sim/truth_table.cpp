#include "sim/truth_table.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

namespace npupipe::sim {

TruthTable::TruthTable(const std::filesystem::path& path) : path_{path}, file_{unfinished(path)} {
    file_.write("Device_id,kernel_name,kernel_type,stream_id,task_id,task_time(us),task_start(us),task_stop(us)\n");
}

void TruthTable::add(const TrueTask& task) {
    const std::int64_t duration = task.end_ns - task.start_ns;
    fmt::memory_buffer row;
    fmt::format_to(fmt::appender{row}, FMT_COMPILE("{},{},{},{},{},{}.{:03},{}.{:03}\t,{}.{:03}\t\n"), task.device,
                   task.kernel_name.empty() ? "N/A" : task.kernel_name, task.kernel_type, task.stream, task.task_id,
                   duration / 1000, duration % 1000, task.start_ns / 1000, task.start_ns % 1000, task.end_ns / 1000,
                   task.end_ns % 1000);
    file_.write({row.data(), row.size()});
}

void TruthTable::finish() {
    file_.close();
    std::filesystem::rename(file_.path(), path_);
}

}  // namespace npupipe::sim
