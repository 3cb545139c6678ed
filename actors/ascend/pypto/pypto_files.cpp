#include "pypto/pypto_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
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

PyptoFiles list_output(const fs::path& folder) {
    PyptoFiles files;
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator{folder, unreadable}) {
        if (!entry.is_regular_file(unreadable)) continue;
        const std::string name = entry.path().filename();
        if (name == "tilefwk_L1_prof_data.json") files.tasks = entry;
        if (name == "dyn_topo.txt") files.topology = entry;
        if (name.starts_with("machine_trace_perf_data") && name.ends_with(".json")) files.stages.push_back(entry);
    }
    std::sort(files.stages.begin(), files.stages.end());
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
    if (!own.tasks.empty() || !own.stages.empty() || has_reports(own)) return {std::move(own)};
    return list_devices(folder);
}

}  // namespace

std::ifstream open_input(const std::string& path) {
    std::ifstream file{path, std::ios::binary};
    if (!file) throw std::system_error(errno, std::generic_category(), path);
    return file;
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
            "{}: no tilefwk_L1_prof_data.json, machine_trace_perf_data_*.json or aicpu.data of PyPTO's, here or below. "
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
