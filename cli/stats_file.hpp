// The file that gets a run's account.
#pragma once

#include <npupipe/report.hpp>

#include <filesystem>
#include <fstream>

namespace npupipe::cli {

/// Removes an earlier run's account, which must not vouch for this run's output.
void remove_stale_stats(const std::filesystem::path& path);

/// It is opened before the run, so that a bad path is found early, and gets its name only once it is whole.
/// A link, pipe or device is written in place. Failures throw std::system_error, naming the file.
class StatsFile {
public:
    explicit StatsFile(std::filesystem::path path);
    StatsFile(const StatsFile&) = delete;
    StatsFile& operator=(const StatsFile&) = delete;
    ~StatsFile();

    void write(const Report& report);

private:
    std::filesystem::path path_;
    std::filesystem::path temporary_;  ///< empty if it is written in place
    std::ofstream stream_;
};

}  // namespace npupipe::cli
