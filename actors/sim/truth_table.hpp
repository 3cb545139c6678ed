// Writes true tasks in the spelling of the vendor's task_time.csv.
#pragma once

#include <filesystem>

#include "sim/truth.hpp"
#include "wire/capture_files.hpp"

namespace npupipe::sim {

/// Throws std::runtime_error, naming the file, if it exists and does not begin with the first line of `own_text`.
void refuse_foreign_file(const std::filesystem::path& path, std::string_view own_text);

/// It gets its name when it is finished.
class TruthTable {
public:
    static constexpr std::string_view header =
        "Device_id,kernel_name,kernel_type,stream_id,task_id,task_time(us),task_start(us),task_stop(us)\n";

    explicit TruthTable(const std::filesystem::path& path);

    /// What the file is called until then.
    static std::filesystem::path unfinished(const std::filesystem::path& path) { return path.string() + ".partial"; }

    void add(const TrueTask& task);
    void finish();

private:
    std::filesystem::path path_;
    wire::OutputFile file_;
};

}  // namespace npupipe::sim
