#include "profiles/kernel_profiles.hpp"

#include <algorithm>

#include "op_profile/op_files.hpp"
#include "pypto/pypto_files.hpp"

namespace npupipe::api {

namespace fs = std::filesystem;

std::optional<FoundProfile> profile_of_kernels(const fs::path& folder) {
    if (actors::has_core_records(folder))
        return FoundProfile{FoundProfile::Form::pypto, folder, "PyPTO's output", true};
    FoundProfile measured{FoundProfile::Form::exported, folder, "the output of `msprof op`"};
    for (const imports::OpFiles& launch : imports::find_op_files(folder)) {
        std::vector<fs::path>& files = measured.exported_files;
        files.push_back(launch.basic_info);
        files.insert(files.end(), launch.block_tables.begin(), launch.block_tables.end());
    }
    return measured.exported_files.empty() ? std::nullopt : std::optional{measured};
}

std::optional<FoundProfile> profile_around(const fs::path& file) {
    const bool is_pyptos = actors::is_named_as_core_tasks(file);
    if (!is_pyptos && file.extension() != ".csv") return std::nullopt;
    std::optional<FoundProfile> whole = profile_of_kernels(file.has_parent_path() ? file.parent_path() : ".");
    if (!whole || is_pyptos) return whole;
    const auto is_it = [&](const fs::path& each) { return fs::equivalent(each, file); };
    return std::any_of(whole->exported_files.begin(), whole->exported_files.end(), is_it) ? whole : std::nullopt;
}

}  // namespace npupipe::api
