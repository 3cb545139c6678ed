// The console's table of a cluster's ranks.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "console/row.hpp"

namespace npupipe::console {

class Ranks {
public:
    explicit Ranks(std::size_t top) : top_{top} {}

    /// Passes over any table but `ranks`.
    void add(Table table) {
        for (std::size_t i = 0; table.name() == "ranks" && i < table.row_count(); ++i) {
            const Row row{table, i};
            if (row.whole("status") == "missing") continue;
            const npupipe_cell excess = row["excess_percent"];
            const std::string cause = row.whole("cause");
            text::Line line{row.spell({"rank", "computing_ns", "communication_ns", "free_ns", "arrives_last_percent"}),
                            cause.empty() ? "" : "slow: " + cause};
            line.figures.front() = std::to_string(row["rank"].value.integer);
            const std::int64_t job = row["job"].value.integer;
            line.figures.insert(line.figures.begin(), {std::to_string(job), row.spell("stage")});
            has_jobs_ |= job > 1;
            has_stages_ |= row["stage"].type == NPUPIPE_CELL_INTEGER && row["stage"].value.integer > 0;
            has_verdicts_ |= excess.type == NPUPIPE_CELL_REAL;
            lines_.push_back({{!cause.empty(), excess.type == NPUPIPE_CELL_REAL ? excess.value.real : -100}, line});
        }
    }

    bool empty() const { return lines_.empty(); }

    std::string text() const {
        if (empty() || top_ == 0) return "";
        std::vector<Ranked> sorted = lines_;
        std::stable_sort(sorted.begin(), sorted.end(),
                         [](const Ranked& a, const Ranked& b) { return a.first > b.first; });
        std::vector<text::Line> lines;
        for (std::size_t i = 0; i < std::min(top_, sorted.size()); ++i) lines.push_back(sorted[i].second);
        text::Line header{{"Job", "Stage", "Rank", "Computing", "Communication", "Free", "Comes last"}, "Verdict"};
        const auto drop_unused = [&](text::Line& line) {
            if (!has_stages_) line.figures.erase(line.figures.begin() + 1);
            if (!has_jobs_) line.figures.erase(line.figures.begin());
        };
        drop_unused(header);
        std::for_each(lines.begin(), lines.end(), drop_unused);
        return (has_verdicts_ ? "Slowest ranks (" : "Ranks (") + text::spell_count(lines.size()) + " of " +
               text::spell_count(sorted.size()) + ")\n" + with_header(header, lines);
    }

private:
    using Ranked = std::pair<std::pair<bool, double>, text::Line>;

    std::size_t top_;
    std::vector<Ranked> lines_;
    bool has_jobs_ = false;  ///< more than one, like the next
    bool has_stages_ = false;
    bool has_verdicts_ = false;  ///< some rank could be compared with others
};

}  // namespace npupipe::console
