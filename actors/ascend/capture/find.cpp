#include "capture/find.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "capture/metadata.hpp"

namespace npupipe::actors {
namespace {

namespace fs = std::filesystem;

class Search {
public:
    explicit Search(bool (*is_wanted)(const fs::path&)) : is_wanted_{is_wanted} {}

    std::vector<fs::path> found;

    // NOLINTNEXTLINE(misc-no-recursion): no deeper than max_depth
    void visit(const fs::path& folder, int depth) {
        if (!visited_.insert(fs::canonical(folder)).second) return;  // a second link to it, or a loop
        if (is_wanted_(folder)) {
            found.push_back(folder);
            return;
        }
        if (depth == max_depth || is_capture(folder)) return;
        std::vector<fs::path> children;
        const auto options = depth == 0 ? fs::directory_options::none : fs::directory_options::skip_permission_denied;
        for (const fs::directory_entry& entry : fs::directory_iterator{folder, options}) {
            std::error_code broken_link;
            if (entry.is_directory(broken_link)) children.push_back(entry.path());
        }
        std::sort(children.begin(), children.end());
        for (const fs::path& child : children) visit(child, depth + 1);
    }

    static constexpr int max_depth = 8;

private:
    bool (*is_wanted_)(const fs::path&);
    std::set<fs::path> visited_;
};

}  // namespace

bool is_capture(const fs::path& folder) {
    std::error_code unreadable;
    if (fs::exists(folder / "host/info.json", unreadable) || fs::is_directory(folder / "host/data", unreadable))
        return true;
    if (!folder.filename().native().starts_with("PROF_")) return false;
    // It has lost its host/, and its devices' tasks can still be read.
    const fs::directory_iterator entries{folder, unreadable};
    return std::any_of(begin(entries), end(entries), [&](const fs::path& entry) {
        const std::optional<std::uint32_t> device = device_of_folder(entry.filename().native());
        return device && fs::exists(entry / "data" / fmt::format("stars_soc.data.{}.slice_0", *device), unreadable);
    });
}

std::vector<fs::path> find_folders(const fs::path& path, bool (*is_wanted)(const fs::path& folder)) {
    Search search{is_wanted};
    try {
        if (!fs::is_directory(fs::canonical(path))) {
            throw std::runtime_error(
                fmt::format("{}: not a folder. Give a PROF_* folder, or a folder above one", path.string()));
        }
        search.visit(path, 0);
    } catch (const fs::filesystem_error& error) {
        const fs::path& culprit = error.path1().empty() ? path : error.path1();
        throw std::runtime_error(fmt::format("{}: {}", culprit.string(), error.code().message()));
    }
    return search.found;
}

std::vector<fs::path> find_captures(const fs::path& path) {
    std::vector<fs::path> found = find_folders(path, is_capture);
    if (found.empty()) {
        throw std::runtime_error(
            fmt::format("{}: no capture here or up to {} folders below. A capture is a PROF_* folder that holds host/ "
                        "and device_<N>/",
                        path.string(), Search::max_depth));
    }
    return found;
}

}  // namespace npupipe::actors
