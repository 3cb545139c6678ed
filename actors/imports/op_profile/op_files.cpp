#include "op_profile/op_files.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <tuple>

namespace npupipe::imports {
namespace {

namespace fs = std::filesystem;

/// Below an OPPROF_* folder there may be one for the device, one for the kernel and one for the launch.
constexpr int deepest_launch = 3;

constexpr std::array<std::string_view, 7> metric_groups{
    "PipeUtilization", "ArithmeticUtilization", "Memory", "MemoryL0", "MemoryUB", "L2Cache", "ResourceConflictRatio"};

/// With several launches, a file's name ends in the time.
bool is_table_called(const fs::path& file, std::string_view name) {
    const std::string stem = file.stem();
    std::error_code unreadable;
    return file.extension() == ".csv" && std::string_view{stem}.substr(0, stem.find('_')) == name &&
           fs::is_regular_file(file, unreadable);
}

/// Launch 2 comes before launch 10.
std::vector<fs::path> sorted_entries(const fs::path& folder) {
    std::error_code unreadable;
    std::vector<fs::path> entries{fs::directory_iterator{folder, unreadable}, {}};
    const auto key = [](const fs::path& path) {
        const std::string name = path.filename();
        return std::tuple{name.find_first_not_of("0123456789") == std::string::npos ? name.size() : 0, name};
    };
    std::sort(entries.begin(), entries.end(), [&](const fs::path& a, const fs::path& b) { return key(a) < key(b); });
    return entries;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than deepest_launch
void add_launches(const fs::path& folder, int levels, std::vector<OpFiles>& launches) {
    const std::vector<fs::path> entries = sorted_entries(folder);
    const auto find = [&](std::string_view name) {
        return std::find_if(entries.begin(), entries.end(),
                            [&](const auto& file) { return is_table_called(file, name); });
    };
    if (const auto info = find("OpBasicInfo"); info != entries.end()) {
        launches.push_back({*info});
        for (const std::string_view group : metric_groups) {
            if (const auto table = find(group); table != entries.end()) launches.back().block_tables.push_back(*table);
        }
        return;
    }
    for (const fs::path& entry : entries) {
        std::error_code unreadable;
        if (levels > 0 && fs::is_directory(entry, unreadable)) add_launches(entry, levels - 1, launches);
    }
}

}  // namespace

std::vector<OpFiles> find_op_files(const fs::path& folder) {
    std::error_code absent;
    const bool is_whole_run = fs::canonical(folder, absent).filename().native().starts_with("OPPROF_");
    std::vector<OpFiles> launches;
    add_launches(folder, is_whole_run ? deepest_launch : 0, launches);
    return launches;
}

}  // namespace npupipe::imports
