#include "export_many.hpp"

#include <fmt/core.h>

#include <atomic>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>

#include "export_stamp.hpp"
#include "merge.hpp"
#include "open_files.hpp"
#include "signals.hpp"
#include "stats_file.hpp"
#include "summary/file.hpp"
#include "support/layout.hpp"

namespace npupipe::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

struct Outcome {
    std::string state;  ///< empty if it was never begun
    Report report;
    bool is_finished = false;
    bool is_complete = false;
};

Report run_quietly(const Job& job, unsigned threads) {
    remove_stale_stats(job.output / "stats.json");
    Pipeline pipeline{job.config, threads};
    StatsFile stats{job.output / "stats.json"};
    pipeline.start();
    while (!stop_requested() && !pipeline.wait_for(100ms)) continue;
    Report report = drain(pipeline);
    stats.write(report);
    return report;
}

Outcome export_unless_done(const Job& job, const ExportArguments& arguments, unsigned threads) try {
    const ExportStamp stamp{job, arguments};
    if (const std::optional<bool> is_complete = stamp.completeness_if_current()) {
        return {*is_complete ? "unchanged" : "unchanged; data was lost", {}, true, *is_complete};
    }
    stamp.remove();
    Report report = run_quietly(job, threads);
    if (!report.errors.empty() || report.interrupted) return {report.errors.empty() ? "interrupted" : "failed", report};
    stamp.write(report.complete());
    return {text::spell_count(report.tasks, "task"), report, true, report.complete()};
} catch (const std::exception& error) {
    return {"failed", {.errors = {error.what()}}};
}

void tell(const Job& job, const Outcome& outcome, std::size_t done, std::size_t total) {
    print_result(text::make_printable(fmt::format("[{}/{}] {} -> {}: {}", done, total, job.capture.string(),
                                                  job.output.string(), outcome.state)) +
                 '\n');
    const auto located = [&](const std::string& message) {
        return message.find(job.capture.string()) == std::string::npos ? job.capture.string() + ": " + message
                                                                       : message;
    };
    for (const std::string& warning : outcome.report.warnings) print_diagnostic("warning: " + located(warning));
    for (const std::string& error : outcome.report.errors) print_error(located(error));
}

/// Merges what was finished.
Status conclude(const std::vector<Job>& jobs, const std::vector<Outcome>& outcomes, std::set<Status> statuses,
                const ExportArguments& arguments, const RunFlags& flags) {
    std::vector<fs::path> summaries;
    std::size_t unfinished = 0;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        if (!outcomes[i].is_finished) ++unfinished;
        if (outcomes[i].is_finished && jobs[i].has_tasks) summaries.push_back(jobs[i].output / summary::file_name);
    }
    if (!summaries.empty() && !stop_requested()) {
        statuses.insert(attempt([&] {
            print_result("\n");
            return merge({.inputs = summaries, .output = arguments.output}, flags);
        }));
    }
    if (unfinished > 0) {
        print_error(fmt::format("{}{} of {} captures were not exported", stop_requested() ? "interrupted; " : "",
                                unfinished, jobs.size()));
        return Status::failed;
    }
    statuses.erase(Status::done);
    return statuses.empty() ? Status::done : *statuses.begin();  // a failure counts for more than lost data
}

}  // namespace

Status export_many(const std::vector<Job>& jobs, const ExportArguments& arguments, const RunFlags& flags) {
    // Made here, so that a bad output is one message and not one for each capture.
    std::error_code error;
    fs::create_directories(arguments.output, error);
    if (error) throw std::system_error(error, "cannot create " + arguments.output.string());
    for (const char* name : {"ranks.csv", "report.html"})
        fs::remove(arguments.output / name, error);  // an earlier job's
    catch_stop_signals();
    allow_many_files();

    const unsigned threads = flags.threads != 0 ? flags.threads : std::max(std::thread::hardware_concurrency(), 1U);
    const auto workers = std::min<std::size_t>({threads, arguments.memory_mib / mib_of_export, jobs.size()});
    std::vector<Outcome> outcomes(jobs.size());
    std::set<Status> statuses;
    std::atomic<std::size_t> next = 0;
    std::size_t done = 0;
    std::mutex telling;
    const auto work = [&] {
        for (std::size_t i = next++; i < jobs.size() && !stop_requested(); i = next++) {
            outcomes[i] =
                export_unless_done(jobs[i], arguments, std::min(threads / static_cast<unsigned>(workers), 8U));
            const std::scoped_lock lock{telling};
            statuses.insert(attempt([&] {
                tell(jobs[i], outcomes[i], ++done, jobs.size());
                if (!outcomes[i].is_finished) return Status::failed;
                return flags.strict && !outcomes[i].is_complete ? Status::lost_data : Status::done;
            }));
            outcomes[i].report = {};
        }
    };
    std::vector<std::jthread> pool(workers);
    for (std::jthread& thread : pool) thread = std::jthread{work};
    pool.clear();

    return conclude(jobs, outcomes, std::move(statuses), arguments, flags);
}

}  // namespace npupipe::cli
