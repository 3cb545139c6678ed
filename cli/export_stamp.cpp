#include "export_stamp.hpp"

#include <fmt/format.h>
#include <npupipe/npupipe.hpp>

#include <fstream>
#include <set>
#include <system_error>

#include "summary/file.hpp"

// The file's lines are a hash of the inputs, one of the outputs, "complete" or "incomplete", and the capture's path.
namespace npupipe::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view stamp_name = ".source";

struct Lines {
    std::string inputs;
    std::string outputs;
    std::string state;
    std::string capture;
};

Lines read_stamp(const fs::path& folder) {
    Lines lines;
    std::ifstream stream{folder / stamp_name};
    for (std::string* line : {&lines.inputs, &lines.outputs, &lines.state}) std::getline(stream, *line);
    std::getline(stream, lines.capture, '\0');
    return lines;
}

std::string hash_of(const std::set<std::string>& facts) {
    return fmt::format("{:016x}", std::hash<std::string>{}(fmt::to_string(fmt::join(facts, "\n"))));
}

void add_file(const fs::directory_entry& entry, std::set<std::string>& facts) {
    std::error_code unreadable;  // the export will say so
    if (!entry.is_regular_file(unreadable)) return;
    facts.insert(fmt::format("{} {} {}", entry.path().string(), entry.file_size(unreadable),
                             entry.last_write_time(unreadable).time_since_epoch().count()));
}

void add_tree(const fs::path& path, std::set<std::string>& facts) {
    constexpr int deepest_data = 3;
    std::error_code no_folder;
    add_file(fs::directory_entry{path, no_folder}, facts);
    const auto options =
        fs::directory_options::follow_directory_symlink | fs::directory_options::skip_permission_denied;
    for (fs::recursive_directory_iterator entry{path, options, no_folder}, end; entry != end; ++entry) {
        if (entry.depth() == deepest_data) entry.disable_recursion_pending();
        add_file(*entry, facts);
    }
}

std::string hash_of_outputs(const fs::path& folder) {
    std::set<std::string> facts;
    for (const fs::directory_entry& entry : fs::directory_iterator{folder}) {
        if (!entry.is_regular_file() || entry.path().filename() == stamp_name) continue;
        facts.insert(fmt::format("{} {}", entry.path().filename().string(), entry.file_size()));
    }
    return hash_of(facts);
}

}  // namespace

ExportStamp::ExportStamp(const Job& job, const ExportArguments& arguments) : job_{job} {
    std::set<std::string> facts{fmt::format("{} {} {} {} {}", version(), fmt::join(arguments.formats, ","),
                                            arguments.pmu, arguments.torch, job.has_core_tasks)};
    for (const OptionFlags* flags : {&arguments.filter, &arguments.cores}) {
        for (const auto& [name, value] : flags->values) facts.insert(fmt::format("{}={}", name, value));
    }
    const fs::path capture = fs::canonical(job.capture);
    add_tree(capture, facts);
    // What torch_npu leaves beside it.
    add_tree(capture.parent_path() / "FRAMEWORK", facts);
    std::error_code unlisted;
    for (const fs::directory_entry& entry : fs::directory_iterator{capture.parent_path(), unlisted}) {
        if (entry.path().filename().native().starts_with("profiler_info")) add_file(entry, facts);
    }
    for (const std::string& plugin : arguments.plugins) add_tree(plugin, facts);
    inputs_ = hash_of(facts);
}

std::optional<bool> ExportStamp::completeness_if_current() const {
    const Lines lines = read_stamp(job_.output);
    if (lines.inputs != inputs_ || lines.capture.empty() || lines.outputs != hash_of_outputs(job_.output))
        return std::nullopt;
    return lines.state == "complete";
}

void ExportStamp::remove() const {
    std::error_code unreachable;  // the export will say so
    for (const std::string_view name : {stamp_name, summary::file_name}) fs::remove(job_.output / name, unreachable);
}

void ExportStamp::write(bool is_complete) const {
    const fs::path path = job_.output / stamp_name;
    std::ofstream stream{path};
    stream << inputs_ << '\n'
           << hash_of_outputs(job_.output) << '\n'
           << (is_complete ? "complete\n" : "incomplete\n") << fs::canonical(job_.capture).string();
    stream.close();
    if (!stream) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

void remove_stamp(const fs::path& folder) {
    std::error_code unreachable;  // the export will say so
    fs::remove(folder / stamp_name, unreachable);
}

fs::path exported_capture(const fs::path& folder) {
    const Lines lines = read_stamp(folder);
    if (!lines.capture.empty()) return lines.capture;
    throw std::runtime_error(fmt::format(
        "{} does not say where its capture is; put the captures into one folder, and export that", folder.string()));
}

}  // namespace npupipe::cli
