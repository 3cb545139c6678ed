#include "commands/torch_folder.hpp"

#include <fmt/core.h>
#include <npupipe/errors.hpp>

#include <algorithm>
#include <array>
#include <set>

#include "capture/find.hpp"
#include "capture/folder.hpp"
#include "capture/metadata_file.hpp"
#include "profiles/found_profile.hpp"
#include "support/parsing.hpp"

namespace npupipe::api {
namespace {

namespace fs = std::filesystem;

/// The numbers in a version, such as 2, 7, 1 and 4 for "2.7.1.post4+gitabc". It is empty if there is no version.
using Version = std::vector<unsigned>;

Version version_of(std::string_view text) {
    Version numbers;
    text = text.substr(0, text.find('+'));
    while (!text.empty()) {
        std::string_view part = text.substr(0, text.find('.'));
        text.remove_prefix(std::min(part.size() + 1, text.size()));
        if (part.starts_with("post")) part.remove_prefix(4);
        const std::optional<unsigned> number = text::number<unsigned>(part);
        if (!number) break;
        numbers.push_back(*number);
    }
    return numbers;
}

/// torch_npu has a line of releases for each PyTorch. `firsts` has the first release of each line with some feature,
/// in order. Later lines have it from their start, and an unknown version is taken to be the newest.
bool is_since(const Version& version, const std::vector<Version>& firsts) {
    if (version.size() < 2) return true;
    for (const Version& first : firsts) {
        if (version[0] == first[0] && version[1] == first[1]) return version >= first;
    }
    return version > firsts.back();
}

/// Whether it is such a name as profiler_info.json or profiler_info_3.json.
bool is_name_with_rank(std::string_view name, std::string_view stem, std::string_view extension) {
    if (!name.starts_with(stem) || !name.ends_with(extension)) return false;
    const std::string_view rank = name.substr(stem.size(), name.size() - stem.size() - extension.size());
    return rank.empty() || (rank.starts_with('_') && text::number<std::uint32_t>(rank.substr(1)));
}

bool is_info_file(const fs::path& file) {
    return is_name_with_rank(file.filename().native(), "profiler_info", ".json");
}

/// People rename these folders, so it goes by content too.
bool is_torch_folder(const fs::path& folder) {
    std::error_code unreadable;
    const fs::directory_iterator listing{folder, unreadable};
    const std::vector<fs::path> entries{begin(listing), end(listing)};
    const bool is_named = fs::canonical(folder).native().ends_with("_ascend_pt");
    return fs::is_directory(folder / "FRAMEWORK", unreadable) ||
           std::any_of(entries.begin(), entries.end(), [&](const fs::path& entry) {
               return is_info_file(entry) || (is_named && actors::is_capture(entry));
           });
}

actors::ProfilerInfo read_info(const fs::path& file) try {
    const std::string text = actors::read_metadata_file(file);
    std::optional<actors::ProfilerInfo> info = actors::read_profiler_info(text);
    if (!info) throw std::runtime_error{"it cannot be read as JSON. Copy it again"};
    // The profiler writes the time of its end, and a file made by hand seldom does. Old releases wrote no versions.
    if (info->torch_npu_version.empty() && info->cann_version.empty() &&
        text.find("collectionTimeEnd") != std::string::npos) {
        info->torch_npu_version = "2.1.0";
        info->cann_version = "8.0.0";
    }
    return std::move(*info);
} catch (const std::runtime_error& error) {
    throw std::runtime_error{fmt::format("{}: {}", file.string(), error.what())};
}

}  // namespace

bool is_torch_output_file(std::string_view name) {
    constexpr auto names = std::to_array<std::string_view>({"kernel_details.csv",
                                                            "operator_details.csv",
                                                            "step_trace_time.csv",
                                                            "task_time.csv",
                                                            "op_statistic.csv",
                                                            "api_statistic.csv",
                                                            "l2_cache.csv",
                                                            "memory_record.csv",
                                                            "operator_memory.csv",
                                                            "npu_module_mem.csv",
                                                            "data_preprocess.csv",
                                                            "nic.csv",
                                                            "roce.csv",
                                                            "pcie.csv",
                                                            "hccs.csv",
                                                            "soc_pmu.csv",
                                                            "communication.json",
                                                            "communication_matrix.json",
                                                            "trace_view.json",
                                                            "trace_view.json.tmp",
                                                            torch_done_name});
    // SQLite would apply the log of an earlier database to the new one.
    for (const std::string_view extension : {".db", ".db-journal", ".db-wal", ".db-shm"}) {
        if (is_name_with_rank(name, "ascend_pytorch_profiler", extension)) return true;
        if (name == "analysis" + std::string{extension}) return true;
    }
    return std::find(names.begin(), names.end(), name) != names.end();
}

std::vector<fs::path> find_torch_folders(const std::vector<fs::path>& inputs) try {
    std::vector<fs::path> folders;
    std::set<fs::path> known;
    for (const fs::path& input : inputs) {
        if (fs::exists(input) && !fs::is_directory(input))
            throw StartError{input.string() + ": not a folder. Give a *_ascend_pt folder, or a folder above one"};
        const std::vector<fs::path> found = actors::find_folders(input, is_torch_folder);
        if (found.empty()) {
            throw StartError{input.string() +
                             ": no *_ascend_pt folder here or below. For any other profile, use `npupipe export`"};
        }
        for (const fs::path& folder : found) {
            if (known.insert(fs::canonical(folder)).second) folders.push_back(folder);
        }
    }
    return folders;
} catch (const std::runtime_error& error) {
    throw StartError{error.what()};
}

TorchFolder::TorchFolder(fs::path path) : path_{std::move(path)} {
    fs::path info_file;
    for (const fs::path& entry : std::set<fs::path>{fs::directory_iterator{path_}, {}}) {
        if (info_file.empty() && is_info_file(entry)) info_file = entry;
        if (!actors::is_capture(entry)) continue;
        if (!capture_.empty()) {
            throw std::runtime_error{fmt::format("{} holds two captures, {} and {}. Move one of them away",
                                                 path_.string(), capture_.filename().string(),
                                                 entry.filename().string())};
        }
        capture_ = entry;
    }
    if (capture_.empty() && !fs::is_directory(path_ / "FRAMEWORK")) {
        throw std::runtime_error{path_.string() +
                                 " has no raw data: neither a PROF_* folder nor FRAMEWORK. To read what was exported "
                                 "from it, use `npupipe export`"};
    }
    if (!info_file.empty()) info_ = read_info(info_file);
    if (capture_.empty() || info_.level || info_.is_level_none) return;
    // A process that is killed leaves no profiler_info.json.
    const actors::CaptureFolder capture{capture_};
    info_.level = capture.info()->has_details ? 1 : 0;
    info_.records_l2_cache = capture.info()->records_l2_cache;
}

std::string TorchFolder::level() const {
    return info_.is_level_none ? "none" : std::to_string(std::min(info_.level.value_or(0), 2U));
}

std::vector<std::string> TorchFolder::export_types() const {
    const std::vector<std::string>& listed = info_.export_types;
    const auto is_valid = [](const std::string& type) { return type == "text" || type == "db"; };
    std::vector<std::string> types = listed;
    if (listed.empty() || !std::all_of(listed.begin(), listed.end(), is_valid)) types = {"text"};
    // From this release on, the exporter of text writes the database too, and torch_npu completes it.
    if (version_of(info_.cann_version) >= Version{8, 3}) types.emplace_back("db");
    return types;
}

std::string TorchFolder::database_name() const {
    return fmt::format("ascend_pytorch_profiler{}.db", info_.rank ? fmt::format("_{}", *info_.rank) : "");
}

/// At level 0 torch_npu spells the headers. At the other levels it copies them from CANN's table.
std::string TorchFolder::block_header() const {
    const Version cann = version_of(info_.cann_version);
    const Version torch = version_of(info_.torch_npu_version);
    const bool goes_by_torch = cann.empty() || (info_.level == 0 && !torch.empty());
    const bool is_new =
        goes_by_torch ? is_since(torch, {{2, 7, 1, 4}, {2, 8, 0, 4}, {2, 9, 0, 2}}) : cann >= Version{9};
    return is_new ? "Block Num" : "Block Dim";
}

bool TorchFolder::links_waits() const { return is_since(version_of(info_.cann_version), {{9, 0}}); }

std::string TorchFolder::program() const try {
    const fs::path file = capture_ / "host/info.json";
    const std::string name = actors::MetadataFile{file, actors::read_metadata_file(file)}.text("/pid_name");
    return name.empty() ? "N/A" : name;
} catch (const std::runtime_error&) {
    return "N/A";  // reading the capture will say what is wrong
}

bool TorchFolder::lacks_operators() const {
    return info_.has_cpu_activity == true && !fs::exists(path_ / "FRAMEWORK/torch.op_range");
}

std::string TorchFolder::identity() const {
    std::vector<std::string> facts;
    for (const fs::path& folder : {capture_, path_ / "FRAMEWORK"}) {
        for (const fs::path& file : files_below(folder))
            facts.push_back(fmt::format("{} {}", file.lexically_relative(path_).string(), fs::file_size(file)));
    }
    return hash_of(facts);
}

bool TorchFolder::always_lists_shapes() const { return is_since(version_of(info_.torch_npu_version), {{2, 13}}); }

}  // namespace npupipe::api
