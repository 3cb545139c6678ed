#include "sim/truth_table.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

namespace npupipe::sim {

void refuse_foreign_file(const std::filesystem::path& path, std::string_view own_text) {
    std::error_code absent;
    const std::filesystem::file_status status = std::filesystem::symlink_status(path, absent);
    if (!std::filesystem::exists(status)) return;
    if (std::filesystem::is_regular_file(status)) {
        std::string start(own_text.find('\n'), '\0');
        std::ifstream file{path, std::ios::binary};
        start.resize(file.read(start.data(), std::ssize(start)).gcount());
        if (file.is_open() && own_text.starts_with(start))
            return;  // a run that was killed may have written only a part
    }
    throw std::runtime_error(
        fmt::format("{} was not written by the simulator; move it, or choose another folder", path.string()));
}

TruthTable::TruthTable(const std::filesystem::path& path) : path_{path}, file_{unfinished(path)} {
    file_.write(header);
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
