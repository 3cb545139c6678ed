// Finds the tables that `msprof op` wrote. It measures one launch of a kernel at a time, and gives each a folder.
#pragma once

#include <filesystem>
#include <vector>

namespace npupipe::imports {

struct OpFiles {
    std::filesystem::path basic_info;
    std::vector<std::filesystem::path> block_tables;  ///< one for each group of metrics
};

/// The launches in a folder that has an OpBasicInfo.csv, or in an OPPROF_* folder. None for any other path.
std::vector<OpFiles> find_op_files(const std::filesystem::path& folder);

}  // namespace npupipe::imports
