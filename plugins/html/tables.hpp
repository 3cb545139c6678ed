// Keeps the tables that the page shows, each cut down to its share of the file.
#pragma once

#include <npupipe/records.hpp>

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "html/top_rows.hpp"

namespace npupipe::html {

struct ShownTable {
    std::string_view name;
    std::string_view ranked_by;  ///< a column of durations, whose greatest are kept. Without it, the first rows are
    std::size_t max_bytes;
    std::int64_t first_rows = 0;  ///< that are kept whatever their duration
    bool is_of_cluster = false;
};

/// A section of the page can read a table once it has a line here.
inline constexpr auto shown_tables = std::to_array<ShownTable>({
    {"findings", "", 80'000},
    {"device_time", "", 20'000},
    {"clock_offsets", "", 20'000},
    {"idle_causes", "", 5'000},
    {"idle_gaps", "Time(us)", 150'000},
    {"idle_followers", "Time(us)", 40'000},
    {"steps", "Time(us)", 300'000, 2'000},
    {"ranges", "Time(us)", 60'000},
    {"operators", "Total Time(us)", 500'000},
    {"operator_types", "Total Time(us)", 150'000},
    {"operator_shapes", "Total Time(us)", 300'000},
    {"fusion_candidates", "Time(us)", 40'000},
    {"api_statistic", "Time(us)", 80'000},
    {"scope_summary", "self(us)", 30'000},
    {"core_utilisation", "", 10'000},
    {"core_summary", "", 60'000},
    {"core_rounds", "", 40'000},
    {"core_bubbles", "Time(us)", 15'000},
    {"critical_path", "", 40'000},
    {"core_leaves", "Total Time(us)", 30'000},
    {"ranks", "", 700'000, 0, true},
    {"rank_steps", "Excess(us)", 1'100'000, 0, true},
    {"rank_causes", "Excess(us)", 100'000, 0, true},
    {"arrivals", "Wait(us)", 200'000, 0, true},
    {"links", "Excess(us)", 200'000, 0, true},
});

class Tables {
public:
    static constexpr std::size_t max_header_bytes = 2'000;
    static constexpr std::size_t max_bytes(bool of_cluster) {
        constexpr std::size_t keys = 100;
        std::size_t sum = 0;
        for (const ShownTable& table : shown_tables) {
            if (table.is_of_cluster == of_cluster) sum += table.max_bytes + max_header_bytes + keys;
        }
        return sum;
    }

    /// Ignores a table that the page does not show. Throws if a table's columns change.
    void add(Table table);

    /// Then the page has no timeline, whose room the cluster's tables take.
    bool has_cluster() const { return has_cluster_; }

    /// An object with each table that came, by name.
    std::string json() const;

private:
    struct Kept {
        std::string columns;
        TopRows rows;
    };

    std::map<std::string_view, Kept> tables_;
    bool has_cluster_ = false;
};

}  // namespace npupipe::html
