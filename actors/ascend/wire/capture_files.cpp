#include "wire/capture_files.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

namespace npupipe::wire {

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

void OutputFile::flush() {
    stream_.flush();
    check();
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

void SlicedFile::flush() {
    if (slice_) slice_->flush();
}

void SlicedFile::skip() {
    close(false);
    room_ = 0;
    ++slices_;
}

}  // namespace npupipe::wire
