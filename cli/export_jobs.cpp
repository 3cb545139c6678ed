#include "export_jobs.hpp"

#include <fmt/core.h>
#include <npupipe/npupipe.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace npupipe::cli {
namespace {

namespace fs = std::filesystem;

/// The captures or, where there is none, PyPTO's folders.
std::vector<Job> find_jobs(const ExportArguments& arguments) {
    std::vector<fs::path> with_cores = find_pypto_folders(arguments.input);
    std::vector<Job> jobs;
    try {
        for (const fs::path& capture : find_captures(arguments.input)) {
            jobs.push_back({capture, arguments.output, true, std::erase(with_cores, capture) > 0});
        }
        if (with_cores.empty()) return jobs;
        print_diagnostic(text::make_printable(fmt::format(
            "note: {} is PyPTO's output, and no capture; export it by itself", with_cores.front().string())));
    } catch (const StartError&) {
        if (with_cores.empty()) throw;
        for (const fs::path& folder : with_cores) jobs.push_back({folder, arguments.output, false, true});
    }
    return jobs;
}

/// A capture's folder is named after it. Where names repeat, the path from the input tells them apart.
std::vector<Job> named_jobs(const ExportArguments& arguments) {
    std::vector<Job> jobs = find_jobs(arguments);
    if (!arguments.cores.values.empty() && std::none_of(jobs.begin(), jobs.end(), std::mem_fn(&Job::has_core_tasks))) {
        throw UsageError{fmt::format("{} is for PyPTO's leaf tasks, but {} has none",
                                     flag_of(arguments.cores.values.begin()->first), arguments.input.string())};
    }
    if (jobs.size() == 1) return jobs;

    std::map<fs::path, int> uses;
    for (const Job& job : jobs) ++uses[job.capture.filename()];
    std::set<std::string> taken;
    for (Job& job : jobs) {
        const fs::path& capture = job.capture;
        std::string name =
            uses[capture.filename()] == 1 ? capture.filename() : capture.lexically_relative(arguments.input);
        std::replace(name.begin(), name.end(), '/', '_');
        while (!taken.insert(name).second) name += '_';
        job.output /= name;
    }
    return jobs;
}

/// Goes by where links lead.
void check_outside_captures(const fs::path& output, const std::map<fs::path, const Job*>& captures) {
    std::error_code unreachable;  // creating the output will say so
    for (fs::path real = fs::weakly_canonical(fs::absolute(output), unreachable); real.has_relative_path();
         real = real.parent_path()) {
        const auto capture = captures.find(real);
        if (capture == captures.end()) continue;
        throw UsageError{fmt::format("{} is inside the capture {}, which is only ever read; write somewhere else",
                                     output.string(), capture->second->capture.string())};
    }
}

}  // namespace

std::vector<Job> plan_jobs(const ExportArguments& arguments, const std::vector<fs::path>& stats) {
    std::vector<Job> jobs = named_jobs(arguments);
    std::map<fs::path, const Job*> captures;
    for (const Job& job : jobs) {
        if (job.has_tasks)
            captures.emplace(fs::canonical(job.capture), &job);  // PyPTO's own scripts write into its folder
    }
    for (const fs::path& file : stats) check_outside_captures(file, captures);
    for (const Job& job : jobs) check_outside_captures(job.output, captures);
    return jobs;
}

}  // namespace npupipe::cli
