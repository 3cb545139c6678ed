#include "commands/merger.hpp"

#include <algorithm>

#include "commands/running.hpp"
#include "config_state.hpp"
#include "ranks/rank.hpp"
#include "summary/file.hpp"

namespace npupipe::api {
namespace {

namespace fs = std::filesystem;

constexpr const char* list_name = "summaries.txt";

}  // namespace

Merger::Merger(MergeOptions options, std::vector<fs::path> files_read)
    : options_{std::move(options)},
      trace_{options_.trace.empty() ? nullptr : std::make_shared<MergedTrace>(options_.trace, options_.steps)},
      outputs_{{.force = options_.run.force, .files_read = std::move(files_read)}, options_.run.stats_files} {
    const fs::path& output = options_.output;
    outputs_.add_account(output, account_name);
    outputs_.add_file(output, list_name);
    if (trace_) outputs_.add_file(output, MergedTrace::file_name);
    outputs_.open(ConfigAccess::plan(pipeline()));
    outputs_.manifest.components["ranks"].options["list"] = list_name;
    outputs_.manifest.inputs.clear();  // they are the summaries, and not their list
    folder_ = &outputs_.folder(output);
}

Config Merger::pipeline() const {
    Config config;
    config.add_source("ranks", "summaries",
                      {{"list", core::partial_of(options_.output / list_name)}, {"ranks", options_.ranks}});
    for (const char* format : {"csv", "html"}) config.add_sink(format, format, {"ranks"}, {{"dir", options_.output}});
    if (options_.run.console) config.add_sink("console", "console", {"ranks"});
    if (trace_) config.add_sink("trace", trace_, {"ranks"});
    return config;
}

void Merger::expect_rank(std::uint32_t rank) {
    options_.ranks = std::max(options_.ranks, std::min(std::int64_t{rank} + 1, actors::ranks::max_ranks));
}

bool Merger::holds_other_inputs(const core::Manifest::Folders& folders) const {
    const core::Manifest::Folders& earlier = folder_->earlier().folders;
    return folder_->has_result() &&
           (earlier.empty() || !std::includes(folders.begin(), folders.end(), earlier.begin(), earlier.end()));
}

void Merger::own(const core::Manifest::Folders& folders, bool keeps_others) {
    outputs_.manifest.folders = folders;
    outputs_.keeps_folders = keeps_others;
    for (const auto& folder : folders) outputs_.manifest.inputs.push_back(folder.second);
}

void Merger::adopt(const std::set<fs::path>& summaries) {
    const fs::path real = fs::canonical(options_.output);
    const auto is_inside = [&](const fs::path& summary) { return summary.native().starts_with(real.native() + '/'); };
    outputs_.keeps_folders = std::any_of(summaries.begin(), summaries.end(), is_inside);
    for (const core::Manifest::Folders* listed : {&folder_->earlier().folders, &folder_->earlier().earlier_folders}) {
        for (const auto& folder : *listed) {
            if (summaries.contains(real / folder.first / summary::file_name)) outputs_.manifest.folders.insert(folder);
        }
    }
}

Report Merger::run(const std::set<fs::path>& summaries, const std::set<fs::path>& unpublished) {
    if (outputs_.manifest.inputs.empty()) outputs_.manifest.inputs.assign(summaries.begin(), summaries.end());
    const fs::path folder = fs::canonical(options_.output);
    std::string final_list;
    std::string present_list;
    const auto breaks_line = [&](const fs::path& summary) {
        return summary.lexically_proximate(folder).native().find('\n') != std::string::npos;
    };
    const char end = std::any_of(summaries.begin(), summaries.end(), breaks_line) ? '\0' : '\n';
    for (const fs::path& summary : summaries) {
        const std::string line = summary.lexically_proximate(folder);
        final_list += line + end;
        present_list += line + (unpublished.contains(summary) ? ".partial" : "") + end;
    }
    core::write_text(core::partial_of(options_.output / list_name), present_list);
    Report report = run_to_end(pipeline(), outputs_, options_.run.threads, options_.run.callbacks);
    if (report.succeeded()) core::write_text(core::partial_of(options_.output / list_name), final_list);
    return report;
}

void Merger::conclude(Report& report, const std::function<void(core::Outputs::Prepared&)>& prepare_subfolders) {
    outputs_.spares_results = report.lost.contains("summary_unreadable") && folder_->has_result();
    outputs_.conclude(report, prepare_subfolders);
}

void Merger::add_trace(Report& report, ProfileSearch& search) {
    if (!trace_ || !report.succeeded()) return;
    folder_->keep_unfinished(false);  // a trace that is refused leaves nothing behind
    for (const std::string& warning : trace_->write(options_.output, options_.run, search))
        report.warnings.push_back(search.shown(warning));
}

}  // namespace npupipe::api
