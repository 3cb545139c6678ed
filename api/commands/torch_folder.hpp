// A folder that torch_npu's profiler wrote, and what torch_npu's parser would make of it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record/profiler_info.hpp"

namespace npupipe::api {

inline constexpr const char* torch_output_name = "ASCEND_PROFILER_OUTPUT";
inline constexpr const char* torch_done_name = "analyse.done";

/// Whether torch_npu writes a file of this name into its output.
bool is_torch_output_file(std::string_view name);

/// The folders at or below these, each once. Throws StartError if one of `inputs` has none.
std::vector<std::filesystem::path> find_torch_folders(const std::vector<std::filesystem::path>& inputs);

class TorchFolder {
public:
    /// Throws std::runtime_error, naming the file and the cause.
    explicit TorchFolder(std::filesystem::path path);

    const std::filesystem::path& path() const { return path_; }
    /// Empty if the profiler recorded only the CPU.
    const std::filesystem::path& capture() const { return capture_; }
    const actors::ProfilerInfo& info() const { return info_; }

    /// "none", "0", "1" or "2".
    std::string level() const;
    std::vector<std::string> export_types() const;
    std::string database_name() const;
    /// "Block Dim" or "Block Num".
    std::string block_header() const;
    /// Whether kernel_details.csv has the columns of shapes at level 0 too.
    bool always_lists_shapes() const;
    /// Whether the timeline has arrows to the waits for events.
    bool links_waits() const;
    /// The name of the program that was profiled, such as "python3", or else "N/A".
    std::string program() const;
    /// Whether the CPU was profiled, but there is no file of operators. Old releases delete it after their own parse.
    bool lacks_operators() const;
    /// Changes when a file of raw data comes, goes, or changes its size.
    std::string identity() const;

private:
    std::filesystem::path path_;
    std::filesystem::path capture_;
    actors::ProfilerInfo info_;
};

}  // namespace npupipe::api
