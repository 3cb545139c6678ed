#include "merge.hpp"

#include <fmt/core.h>

#include <fstream>
#include <set>
#include <system_error>

#include "merged_trace.hpp"
#include "signals.hpp"
#include "summary/file.hpp"

namespace npupipe::cli {
namespace {

namespace fs = std::filesystem;

/// A folder stands for its own summary, or else for those of its subfolders.
std::set<fs::path> find_summaries(const std::vector<fs::path>& inputs) {
    std::set<fs::path> found;
    for (const fs::path& input : inputs) {
        std::error_code error;
        const fs::path path = fs::canonical(input, error);
        if (error) throw std::system_error(error, "cannot read " + input.string());
        if (!fs::is_directory(path) || fs::exists(path / summary::file_name)) {
            found.insert(fs::is_directory(path) ? path / summary::file_name : path);
            continue;
        }
        bool has_any = false;
        for (const fs::path& inner : fs::directory_iterator{path}) {
            if (!fs::exists(inner / summary::file_name, error)) continue;
            found.insert(inner / summary::file_name);
            has_any = true;
        }
        if (has_any) continue;
        throw std::runtime_error(fmt::format(
            "{} has no summary.json, nor has a folder in it; give what `npupipe export` wrote", input.string()));
    }
    return found;
}

fs::path write_list(const std::set<fs::path>& summaries, const fs::path& output) {
    std::error_code error;
    fs::create_directories(output, error);
    if (error) throw std::system_error(error, "cannot create " + output.string());
    const fs::path folder = fs::canonical(output);
    if (summaries.contains(folder / summary::file_name)) {
        throw UsageError{output.string() +
                         " holds one rank's export, whose files the merge would replace; write somewhere else"};
    }
    fs::path list = output / "summaries.txt";
    std::ofstream stream{list};
    for (const fs::path& summary : summaries) {
        const std::string line = summary.lexically_proximate(folder);
        if (line.find('\n') != std::string::npos)
            throw UsageError{summary.string() + " has a line break in its path; rename it"};
        stream << line << '\n';
    }
    stream.close();
    if (!stream) throw std::system_error(errno, std::generic_category(), "cannot write " + list.string());
    return list;
}

}  // namespace

Status merge(const MergeArguments& arguments, RunFlags flags) {
    const auto trace =
        arguments.trace.empty() ? nullptr : std::make_shared<MergedTrace>(arguments.trace, arguments.steps);
    Config config;
    config.add_source(
        "ranks", "summaries",
        {{"list", write_list(find_summaries(arguments.inputs), arguments.output)}, {"ranks", arguments.ranks}});
    for (const char* format : {"csv", "html"}) config.add_sink(format, format, {"ranks"}, {{"dir", arguments.output}});
    config.add_sink("console", "console", {"ranks"});
    if (trace) config.add_sink("trace", trace, {"ranks"});

    flags.stats.push_back(arguments.output / "stats.json");
    catch_stop_signals();
    bool has_read_all = false;
    const Status status = run(config, flags, [&](Pipeline& pipeline) {
        Report report = until_stopped(pipeline);
        has_read_all = !report.lost.contains("summary_unreadable");
        return report;
    });
    if (status == Status::failed) return status;
    if (trace && trace->write(arguments.output, flags.threads) == Status::failed) return Status::failed;
    return has_read_all ? status : Status::failed;
}

}  // namespace npupipe::cli
