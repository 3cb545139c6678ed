#include "stats_file.hpp"

#include <cerrno>
#include <system_error>

namespace npupipe::cli {
namespace {

namespace fs = std::filesystem;

void check(const std::error_code& error, const fs::path& path) {
    if (error) throw std::system_error(error, "cannot write " + path.string());
}

fs::file_status status_of(const fs::path& path) {
    std::error_code unknown;  // opening the file will say what is wrong
    return fs::symlink_status(path, unknown);
}

}  // namespace

void remove_stale_stats(const fs::path& path) {
    std::error_code error;
    if (fs::is_regular_file(status_of(path))) fs::remove(path, error);
    check(error, path);
}

StatsFile::StatsFile(fs::path path) : path_{std::move(path)} {
    std::error_code error;
    if (path_.has_parent_path()) fs::create_directories(path_.parent_path(), error);
    check(error, path_);

    const fs::file_status status = status_of(path_);
    if (!fs::exists(status) || fs::is_regular_file(status)) temporary_ = path_.string() + ".partial";
    stream_.open(temporary_.empty() ? path_ : temporary_);
    if (!stream_) check({errno, std::generic_category()}, path_);
}

StatsFile::~StatsFile() {
    std::error_code already_renamed;
    fs::remove(temporary_, already_renamed);
}

void StatsFile::write(const Report& report) {
    stream_ << report.to_json() << '\n';
    stream_.close();
    if (!stream_) check({errno, std::generic_category()}, path_);

    std::error_code error;
    if (!temporary_.empty()) fs::rename(temporary_, path_, error);
    check(error, path_);
}

}  // namespace npupipe::cli
