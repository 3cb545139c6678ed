#include "merged_trace.hpp"

#include <fmt/core.h>

#include <fstream>

#include "export_stamp.hpp"
#include "scratch_folder.hpp"
#include "support/layout.hpp"

namespace npupipe::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_ranks = 256;

text::Numbers numbers_of(const std::string& flag, const std::string& list) try {
    return text::Numbers{flag, list};
} catch (const std::invalid_argument& error) {
    throw UsageError{error.what()};
}

}  // namespace

MergedTrace::MergedTrace(const std::string& ranks, const std::string& steps)
    : ranks_{numbers_of("--trace", ranks)}, steps_{numbers_of("--steps", steps)} {}

void MergedTrace::on_table(Table table) {
    if (!table.name().starts_with("rank_") || table.name() == "rank_causes") return;
    for (std::size_t i = 0; i < table.row_count(); ++i) {
        const auto at = [&](std::string_view column) { return table.row(i)[table.find_column(column).value()].value; };
        if (!ranks_.allow(at("Rank").integer)) continue;
        Rank& rank = chosen_[at("Rank").integer];
        if (table.name() == "rank_clocks") {
            rank.alignment = {{"align.at_ns", at("At(us)").integer},
                              {"align.offset_ns", at("Offset(us)").integer},
                              {"align.drift_ppm", at("Drift(ppm)").real}};
        } else if (table.name() == "rank_sources" && to_string_view(at("Used").text) == "yes") {
            rank.summary = to_string_view(at("Summary").text);
            rank.device = at("Device_id").integer;
            rank.start_ns = at("Start(us)").integer;
        } else if (table.name() == "rank_steps" && steps_.allow(at("Step").integer)) {
            rank.from_ns = std::min(rank.from_ns, at("Start(us)").integer);
            rank.until_ns = std::max(rank.until_ns, at("Start(us)").integer + at("Time(us)").integer);
        }
    }
}

Config MergedTrace::config_of(std::int64_t number, const Rank& rank, const fs::path& folder) const {
    Settings filter{{"devices", rank.device}};
    if (!steps_.empty()) {
        if (rank.until_ns == 0)
            throw UsageError{fmt::format("--steps: rank {} has none of them; see rank_steps.csv", number)};
        filter.emplace_back("from", Duration{std::max<std::int64_t>(rank.from_ns - rank.start_ns, 0)});
        filter.emplace_back("until", Duration{rank.until_ns - rank.start_ns});
    }
    if (rank.alignment.empty())
        print_diagnostic(fmt::format("warning: rank {} is not aligned, and keeps its own clock", number));
    Settings settings = rank.alignment;
    settings.emplace_back("align.rank", number);
    settings.emplace_back("dir", folder);
    return decoding({}, exported_capture(rank.summary.parent_path()))
        .add_transform("filter", "filter", {"ops"}, filter)
        .add_transform("totals", "summarize", {"filter"})
        .add_sink("perfetto", "perfetto", {"filter", "totals"}, settings);
}

// A Perfetto trace is a list of packets, so traces join end to end.
Status MergedTrace::write(const fs::path& folder, unsigned threads) const {
    for (const auto& [first, last] : ranks_.ranges()) {
        for (std::uint64_t number = first; number <= last; ++number) {
            if (!chosen_.contains(static_cast<std::int64_t>(number)))
                throw UsageError{fmt::format("--trace: rank {} has no summary", number)};
        }
    }
    if (chosen_.size() > max_ranks) throw UsageError{fmt::format("--trace takes at most {} ranks", max_ranks)};
    const ScratchFolder scratch{folder};
    std::ofstream whole{scratch.path() / "whole", std::ios::binary};
    for (const auto& [number, rank] : chosen_) {
        if (run(config_of(number, rank, scratch.path()), {.threads = threads}) != Status::done) return Status::failed;
        whole << std::ifstream{scratch.path() / "trace.pftrace", std::ios::binary}.rdbuf();
    }
    whole.close();
    const fs::path path = folder / "trace.pftrace";
    if (!whole) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
    fs::rename(scratch.path() / "whole", path);
    print_result(fmt::format("\nWrote {} into {}\n", text::spell_count(chosen_.size(), "rank"),
                             text::make_printable(path.string())));
    return Status::done;
}

}  // namespace npupipe::cli
