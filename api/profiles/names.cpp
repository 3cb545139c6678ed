// Names the subfolders of a job.
#include <npupipe/export.hpp>

#include <algorithm>
#include <set>

namespace npupipe {

/// A profile's folder is named after it. Where names repeat, the path below their common folder tells them apart.
std::vector<std::string> subfolder_names(const std::vector<std::filesystem::path>& profiles) {
    std::map<std::filesystem::path, int> uses;
    std::filesystem::path above = profiles.empty() ? "" : profiles.front().parent_path();
    for (const std::filesystem::path& path : profiles) {
        ++uses[path.filename()];
        while (std::mismatch(above.begin(), above.end(), path.begin(), path.end()).first != above.end())
            above = above.has_relative_path() ? above.parent_path() : "";
    }
    std::vector<std::string> names;
    std::set<std::string> taken;
    for (const std::filesystem::path& path : profiles) {
        std::string name = uses[path.filename()] == 1 ? path.filename() : path.lexically_proximate(above);
        std::replace(name.begin(), name.end(), '/', '_');
        while (!taken.insert(name).second) name += '_';
        names.push_back(name);
    }
    return names;
}

}  // namespace npupipe
