#include "pypto/pypto_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <span>
#include <system_error>

#include "capture/find.hpp"
#include "capture/folder.hpp"
#include "support/parsing.hpp"
#include "wire/core_records.hpp"

namespace npupipe::actors {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view slice_mark = ".slice_";

/// The slices of the first aicpu.data in a folder.
void list_reports(const fs::path& folder, PyptoFiles& files) {
    std::set<std::string> names;
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator{folder, unreadable}) {
        if (entry.is_regular_file(unreadable)) names.insert(entry.path().filename());
    }
    for (const std::string& name : names) {
        const std::size_t mark = name.rfind(slice_mark);
        if (!name.starts_with("aicpu.data.") || mark == std::string::npos) continue;
        const auto slice = text::number<std::uint32_t>(std::string_view{name}.substr(mark + slice_mark.size()));
        const std::string stem = folder / name.substr(0, mark);
        if (!slice || (!files.reports.empty() && stem != files.reports)) continue;
        files.reports = stem;
        files.report_slices.insert(*slice);
    }
}

bool has_reports(const PyptoFiles& files) {
    std::size_t partial = 0;  // a slice may end inside a record
    for (const std::uint32_t slice : files.report_slices) {
        std::ifstream file{fmt::format("{}{}{}", files.reports, slice_mark, slice), std::ios::binary};
        wire::CoreReport report{};
        file.ignore(static_cast<std::streamsize>((sizeof report - partial) % sizeof report));
        while (file.read(reinterpret_cast<char*>(&report), sizeof report)) {
            if (report.is_pypto()) return true;
        }
        partial = static_cast<std::size_t>(file.gcount());
    }
    return false;
}

// In each list, the newest name comes first.
constexpr std::array<std::string_view, 2> task_names{"tilefwk_L1_prof_data.json", "tilefwk_prof_data.json"};
constexpr std::array<std::string_view, 2> topology_names{"dyn_topo.txt", "topo.json"};
constexpr std::array<std::string_view, 3> swimlane_names{"chip_swimlane_records.json", "l2_swimlane_records.json",
                                                         "l2_perf_records.json"};

PyptoFiles list_output(const fs::path& folder) {
    PyptoFiles files;
    std::set<std::string, std::less<>> names;
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator{folder, unreadable}) {
        if (entry.is_regular_file(unreadable)) names.insert(entry.path().filename());
    }
    const auto first_of = [&](std::span<const std::string_view> wanted) {
        const auto found = std::find_if(wanted.begin(), wanted.end(), [&](auto name) { return names.contains(name); });
        return found == wanted.end() ? fs::path{} : folder / *found;
    };
    files.tasks = first_of(task_names);
    files.topology = first_of(topology_names);
    if (files.tasks.empty()) files.swimlane = first_of(swimlane_names);
    if (!files.swimlane.empty()) files.topology = first_of(std::array<std::string_view, 1>{"deps.json"});
    for (const std::string& name : names) {
        if (!name.ends_with(".json")) continue;
        if (name.starts_with("machine_trace_perf_data")) files.stages.push_back(folder / name);
        if (name.starts_with("name_map")) files.kernel_names = folder / name;  // the names end in the time
    }
    list_reports(folder, files);
    return files;
}

/// Those of its device_<N>/data folders that hold PyPTO's records.
std::vector<PyptoFiles> list_devices(const fs::path& folder) {
    std::vector<PyptoFiles> devices;
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator{folder, unreadable}) {
        const std::optional<std::uint32_t> device = device_of_folder(entry.path().filename().string());
        if (!device) continue;
        PyptoFiles files{*device};
        list_reports(entry.path() / "data", files);
        if (has_reports(files)) devices.push_back(std::move(files));
    }
    std::sort(devices.begin(), devices.end(), [](const auto& a, const auto& b) { return a.device < b.device; });
    return devices;
}

std::vector<PyptoFiles> list_folder(const fs::path& folder) {
    PyptoFiles own = list_output(folder);
    if (!own.tasks.empty() || !own.swimlane.empty() || !own.stages.empty() || has_reports(own)) return {std::move(own)};
    return list_devices(folder);
}

}  // namespace

std::ifstream open_input(const std::string& path) {
    std::ifstream file{path, std::ios::binary};
    if (!file) throw std::system_error(errno, std::generic_category(), path);
    return file;
}

bool is_named_as_core_tasks(const fs::path& file) {
    const std::string name = file.filename();
    return std::count(task_names.begin(), task_names.end(), name) > 0 ||
           std::count(swimlane_names.begin(), swimlane_names.end(), name) > 0;
}

bool has_core_records(const fs::path& folder) { return !list_folder(folder).empty(); }

std::vector<PyptoFiles> list_pypto_files(const fs::path& path) {
    const std::vector<fs::path> found = find_folders(path, has_core_records);
    if (found.size() > 1) {
        throw std::runtime_error(fmt::format("{} holds {} folders of PyPTO's, such as {}; give one of them",
                                             path.string(), found.size(), found.front().string()));
    }
    if (found.empty()) {
        throw std::runtime_error(fmt::format(
            "{}: no tilefwk_L1_prof_data.json, machine_trace_perf_data_*.json, swimlane records or aicpu.data of "
            "PyPTO's, here or below. "
            "Run the operator with runtime_debug_mode 1, with DUMP_DEVICE_PERF=true, or under msprof --task-time=l3",
            path.string()));
    }
    std::vector<PyptoFiles> devices = list_folder(found.front());
    if (!is_capture(found.front())) return devices;
    const CaptureFolder capture{found.front()};
    for (PyptoFiles& files : devices) {
        files.chip = capture.info()->chip;
        if (const DeviceInfo* device = capture.info()->device(files.device)) files.anchor = *device;
    }
    return devices;
}

}  // namespace npupipe::actors
