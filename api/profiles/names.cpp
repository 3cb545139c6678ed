// Names each subfolder of a job by the parts of its profile's path that tell it from the others.
#include <npupipe/export.hpp>

#include <set>

namespace npupipe {
namespace {

namespace fs = std::filesystem;

/// Leaves room for a number, below the usual limit of 255 bytes.
constexpr std::size_t max_name_bytes = 240;

std::string without_file_type(fs::path part) {
    static const std::set<fs::path> types{".csv", ".json", ".db", ".gz", ".zst", ".xz", ".bz2", ".tar", ".tgz", ".zip"};
    while (types.contains(part.extension())) part = part.stem();
    return part;
}

fs::path whole_path(const fs::path& path) {
    const fs::path whole = fs::absolute(path).lexically_normal();
    return whole.has_filename() ? whole : whole.parent_path();
}

/// Keeps the end of a name, and cuts between two characters of UTF-8.
std::string shortened(const std::string& name) {
    std::size_t first = name.size() - std::min(name.size(), max_name_bytes);
    while (first > 0 && first < name.size() && (name[first] & 0xC0) == 0x80) ++first;
    return name.substr(first);
}

/// Such as "rank_3" or "rank3".
bool is_only_a_rank(std::string_view name) {
    if (!name.starts_with("rank")) return false;
    name.remove_prefix(name.starts_with("rank_") ? 5 : 4);
    return !name.empty() && name.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

std::vector<std::string> subfolder_names(const std::vector<fs::path>& profiles) {
    // For each folder, the entries in which a profile lies. An empty one stands for a profile in the folder itself.
    std::map<fs::path, std::set<fs::path>> ways;
    std::map<std::string, int> captures;  // how many have each name
    for (const fs::path& profile : profiles) {
        if (const std::string own = whole_path(profile).filename(); own.starts_with("PROF_")) ++captures[own];
        fs::path above;
        for (const fs::path& part : whole_path(profile)) {
            ways[above].insert(part);
            above /= part;
        }
        ways[above].emplace();
    }
    std::vector<std::string> names;
    std::set<std::string> taken;
    for (const fs::path& profile : profiles) {
        std::string name;
        fs::path above;
        for (const fs::path& part : whole_path(profile)) {
            if (ways[above].size() > 1) name += (name.empty() ? "" : "_") + without_file_type(part);
            above /= part;
        }
        // The manual promises `rank0_PROF_1` for rank0/PROF_1 beside rank1/PROF_1.
        if (const std::string own = above.filename(); is_only_a_rank(name) && captures[own] > 1) name += '_' + own;
        if (name.empty()) name = without_file_type(above.filename());
        name = name.find_first_not_of('.') == std::string::npos ? "profile" : shortened(name);
        std::string unique = name;
        for (int number = 2; !taken.insert(unique).second; ++number) unique = name + '_' + std::to_string(number);
        names.push_back(unique);
    }
    return names;
}

}  // namespace npupipe
