#include "ranks/wording.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>

#include "support/layout.hpp"

namespace npupipe::actors::ranks {

std::string spell_numbers(const std::vector<std::int64_t>& rising) {
    constexpr std::size_t max_ranges = 16;
    std::vector<std::string> ranges;
    std::size_t next = 0;
    while (next < rising.size() && ranges.size() < max_ranges) {
        const std::int64_t first = rising[next];
        ++next;
        while (next < rising.size() && rising[next] == rising[next - 1] + 1) ++next;
        ranges.push_back(first == rising[next - 1] ? std::to_string(first)
                                                   : fmt::format("{}-{}", first, rising[next - 1]));
    }
    const std::string more =
        next == rising.size() ? "" : fmt::format(" and {} more", text::spell_count(rising.size() - next));
    return fmt::format("{}{}", fmt::join(ranges, ", "), more);
}

std::string spell_ranks(const std::vector<std::int64_t>& rising) {
    return fmt::format("rank{} {}", rising.size() > 1 ? "s" : "", spell_numbers(rising));
}

std::string spell_rank(const Rank& rank) {
    const std::string host = rank.host.empty() ? "" : text::spell_name(rank.host) + ", ";
    return fmt::format("Rank {} ({}device {})", rank.number, host, rank.device);
}

std::string spell_ns(double ns) {
    return text::spell_duration(static_cast<std::int64_t>(std::clamp(ns, -0x1p62, 0x1p62)));
}

std::string_view spell_confidence(Confidence confidence) {
    constexpr std::array<std::string_view, 3> words{"low", "medium", "high"};
    return words[static_cast<std::size_t>(confidence)];
}

std::string folder_name_of(const Rank& rank) {
    return std::filesystem::path{rank.summary}.parent_path().filename().string();
}

void add_gain(Finding& finding, const Cluster& cluster, double gain_ns, std::string_view without) {
    finding.gain_ns = std::clamp(gain_ns, 0.0, cluster.step_ns);
    const std::string_view what = cluster.steps > 0 ? "a step" : "the run";
    finding.text += *finding.gain_ns < cluster.step_ns / 1000
                        ? fmt::format(" {}, {} would still take about {}, because other ranks take as long.", without,
                                      what, spell_ns(cluster.step_ns))
                        : fmt::format(" {}, {} would take about {} instead of {}.", without, what,
                                      spell_ns(cluster.step_ns - *finding.gain_ns), spell_ns(cluster.step_ns));
}

void add_confidence(Finding& finding, const Cluster& cluster, Confidence confidence, std::int64_t collectives) {
    finding.confidence = confidence;
    const std::string steps = cluster.steps == 0 ? "" : text::spell_count(cluster.steps, "step") + " and ";
    finding.text += fmt::format(" Confidence: {}, from {}{}.", spell_confidence(confidence), steps,
                                text::spell_count(static_cast<std::uint64_t>(collectives), "collective"));
}

}  // namespace npupipe::actors::ranks
