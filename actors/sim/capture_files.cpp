#include "sim/capture_files.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <cerrno>
#include <system_error>

namespace npupipe::sim {

OutputFile::OutputFile(std::filesystem::path path) : path_{std::move(path)} {
    std::filesystem::create_directories(path_.parent_path());
    stream_.open(path_, std::ios::binary);
    check();
}

void OutputFile::check() const {
    if (!stream_) throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
}

void OutputFile::write(std::string_view bytes) {
    stream_.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    check();
    size_ += bytes.size();
}

void OutputFile::close() {
    stream_.close();
    check();
}

void OutputFile::close_and_mark() {
    close();
    OutputFile marker{path_.string() + ".done"};
    marker.write(fmt::format("filesize:{}\n", size_));
    if (path_.parent_path().filename() == "data") marker.write("starttime:0\nendtime  :0\n");
    marker.close();
}

void SlicedFile::write(std::string_view bytes) {
    while (!bytes.empty()) {
        if (room_ == 0) {
            close(false);
            slice_.emplace(fmt::format("{}.slice_{}", stem_.string(), slices_++));
            room_ = next_size_();
        }
        const std::string_view part = bytes.substr(0, room_);
        slice_->write(part);
        room_ -= part.size();
        bytes.remove_prefix(part.size());
    }
}

void SlicedFile::close(bool killed) {
    if (slice_) killed ? slice_->close() : slice_->close_and_mark();
    slice_.reset();
}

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
