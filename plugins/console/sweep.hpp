// The console's table of the runs of a sweep.
#pragma once

#include <string>
#include <vector>

#include "console/row.hpp"

namespace npupipe::console {

class Sweep {
public:
    /// Passes over any table but `sweep_runs`.
    void add(Table table) {
        for (std::size_t i = 0; table.name() == "sweep_runs" && i < table.row_count(); ++i) {
            if (++runs_ > most_listed) continue;
            const Row row{table, i};
            lines_.push_back({row.spell({"unit", "unit_ns", "unit_busy_ns", "calls", "lost"}), row.whole("variant")});
        }
    }

    std::string text() const {
        if (lines_.empty()) return "";
        const std::string more = text::spell_count(runs_ - lines_.size());
        return "Runs side by side\n" + with_header({{"Unit", "Time", "Busy", "Calls", "Lost"}, "Variant"}, lines_) +
               (runs_ > most_listed ? "  and " + more + " more, in sweep_runs.csv\n" : "");
    }

private:
    static constexpr std::size_t most_listed = 50;

    std::size_t runs_ = 0;
    std::vector<text::Line> lines_;
};

}  // namespace npupipe::console
