#include "commands/merged_trace.hpp"

#include <fmt/core.h>

#include <fstream>

#include "commands/running.hpp"
#include "support/scratch_folder.hpp"

namespace npupipe::api {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_ranks = 256;

text::Numbers numbers_of(const std::string& flag, const std::string& list) try {
    return text::Numbers{flag, list};
} catch (const std::invalid_argument& error) {
    throw UsageError{error.what()};
}

/// The profile that a summary was made from.
FoundProfile profile_of(const fs::path& summary, ProfileSearch& search) {
    const core::Manifest manifest = core::manifest_in(summary.parent_path()).value_or(core::Manifest{});
    const auto listed = manifest.files.find(summary.filename());
    if (manifest.inputs.size() != 1 || listed == manifest.files.end() ||
        core::fingerprint_of(summary) != listed->second) {
        throw StartError{fmt::format(
            "--trace: no manifest says which capture {} was made from; export the capture again", summary.string())};
    }
    const std::vector<FoundProfile> profiles = search.find(manifest.inputs);
    if (profiles.empty()) throw StartError{search.problem};
    if (profiles.front().identity() != manifest.identity)
        throw StartError{"--trace: " + manifest.inputs.front().string() +
                         " has changed since its export; export it again"};
    return profiles.front();
}

}  // namespace

MergedTrace::MergedTrace(const std::string& ranks, const std::string& steps)
    : ranks_{numbers_of("--trace", ranks)}, steps_{numbers_of("--steps", steps)} {}

void MergedTrace::on_table(Table table) {
    if (!table.name().starts_with("rank_") || table.name() == "rank_causes") return;
    for (std::size_t i = 0; i < table.row_count(); ++i) {
        const auto at = [&](std::string_view id) { return table.cell(i, id).value; };
        has_other_jobs_ |= at("job").integer != 1;
        if (at("job").integer != 1 || !ranks_.allow(at("rank").integer)) continue;
        Rank& rank = chosen_[at("rank").integer];
        if (table.name() == "rank_clocks") {
            rank.alignment = {{"align.at_ns", at("at_ns").integer},
                              {"align.offset_ns", at("offset_ns").integer},
                              {"align.drift_ppm", at("drift_ppm").real}};
        } else if (table.name() == "rank_sources" && to_string_view(at("used").text) == "yes") {
            rank.summary = to_string_view(at("summary").text);
            rank.device = at("device_id").integer;
            rank.start_ns = at("start_ns").integer;
        } else if (table.name() == "rank_steps" && steps_.allow(at("step").integer)) {
            rank.from_ns = std::min(rank.from_ns, at("start_ns").integer);
            rank.until_ns = std::max(rank.until_ns, at("start_ns").integer + at("time_ns").integer);
        }
    }
}

Config MergedTrace::config_of(std::int64_t number, const Rank& rank, const FoundProfile& profile,
                              const fs::path& folder) const {
    Settings filter{{"devices", rank.device}};
    if (!steps_.empty()) {
        if (rank.until_ns == 0)
            throw UsageError{fmt::format("--steps: rank {} has none of them; see rank_steps.csv", number)};
        filter.emplace_back("from", Duration{std::max<std::int64_t>(rank.from_ns - rank.start_ns, 0)});
        filter.emplace_back("until", Duration{rank.until_ns - rank.start_ns});
    }
    Settings settings = rank.alignment;
    settings.emplace_back("align.rank", number);
    settings.emplace_back("dir", folder);
    Config config;
    return profile.add_reading(config)
        .add_transform("filter", "filter", {profile.last_component()}, filter)
        .add_transform("totals", "summarize", {"filter"})
        .add_sink("perfetto", "perfetto", {"filter", "totals"}, settings);
}

// A Perfetto trace is a list of packets, so traces join end to end.
std::vector<std::string> MergedTrace::write(const fs::path& folder, const RunOptions& run,
                                            ProfileSearch& search) const {
    for (const auto& [first, last] : ranks_.ranges()) {
        for (std::uint64_t number = first; number <= last; ++number) {
            if (!chosen_.contains(static_cast<std::int64_t>(number)))
                throw UsageError{fmt::format("--trace: rank {} has no summary", number)};
        }
    }
    if (chosen_.size() > max_ranks) throw UsageError{fmt::format("--trace takes at most {} ranks", max_ranks)};
    std::vector<std::string> warnings;
    if (has_other_jobs_)
        warnings.emplace_back("--trace draws the first job of jobs.csv. For another one, merge only its folders");
    const ScratchFolder scratch;
    const fs::path path = core::partial_of(folder / file_name);
    std::ofstream whole{path, std::ios::binary};
    for (const auto& [number, rank] : chosen_) {
        if (rank.alignment.empty())
            warnings.push_back(fmt::format("rank {} is not aligned, and keeps its own clock", number));
        const Config config = config_of(number, rank, profile_of(rank.summary, search), scratch.path());
        for (std::string& warning : run_in_scratch(config, run.threads, run.callbacks).warnings)
            warnings.push_back(std::move(warning));
        std::ifstream part{scratch.path() / file_name, std::ios::binary};
        if (!(whole << part.rdbuf()) || part.peek() != EOF) whole.setstate(std::ios::badbit);
    }
    whole.close();
    if (!whole) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
    return warnings;
}

}  // namespace npupipe::api
