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
    std::string_view ranked_by;  ///< the id of a duration, whose greatest are kept. Without it, the first rows are
    std::size_t max_bytes;
    std::int64_t first_rows = 0;  ///< that are kept whatever their duration
    bool is_of_cluster = false;
};

/// The tables that have a section of their own. Any other table is listed under "More tables".
inline constexpr auto shown_tables = std::to_array<ShownTable>({
    {"findings", "", 80'000},
    {"device_time", "", 20'000},
    {"clock_offsets", "", 20'000},
    {"idle_causes", "", 5'000},
    {"idle_gaps", "time_ns", 150'000},
    {"idle_followers", "time_ns", 40'000},
    {"steps", "time_ns", 300'000, 2'000},
    {"ranges", "time_ns", 60'000},
    {"operators", "total_time_ns", 500'000},
    {"operator_types", "total_time_ns", 150'000},
    {"operator_shapes", "total_time_ns", 300'000},
    {"fusion_candidates", "time_ns", 40'000},
    {"api_statistic", "time_ns", 80'000},
    {"scope_summary", "self_ns", 30'000},
    {"core_utilisation", "", 10'000},
    {"core_summary", "", 60'000},
    {"core_rounds", "", 40'000},
    {"core_bubbles", "time_ns", 15'000},
    {"critical_path", "", 40'000},
    {"core_leaves", "total_time_ns", 30'000},
    {"ranks", "", 700'000, 0, true},
    {"rank_steps", "excess_ns", 1'100'000, 0, true},
    {"rank_causes", "excess_ns", 100'000, 0, true},
    {"arrivals", "wait_ns", 200'000, 0, true},
    {"links", "excess_ns", 200'000, 0, true},
});

/// The page leaves these to the CSV files: they repeat what a section shows, or have a row for each record. So do the
/// tables of host scopes, whose names start with "scope_".
inline constexpr auto unshown_tables = std::to_array<std::string_view>({"op_statistic",
                                                                        "communication_statistic",
                                                                        "step_trace",
                                                                        "step_trace_time",
                                                                        "aicpu",
                                                                        "l2_cache",
                                                                        "fusion_op",
                                                                        "msprof_tx",
                                                                        "memory_record",
                                                                        "operator_memory",
                                                                        "torch_memory_record",
                                                                        "torch_operator_memory",
                                                                        "npu_mem",
                                                                        "npu_module_mem",
                                                                        "operator_details",
                                                                        "range_kernels",
                                                                        "collective_window",
                                                                        "communication_groups",
                                                                        "collective_samples",
                                                                        "transfers",
                                                                        "core_stages",
                                                                        "clock_fits",
                                                                        "rank_clocks",
                                                                        "rank_sources",
                                                                        "counters"});

class Tables {
public:
    static constexpr std::size_t max_header_bytes = 2'500;
    /// The rows of each table under "More tables", and all of those tables together.
    static constexpr std::size_t max_more_row_bytes = 15'000;
    static constexpr std::size_t max_more_bytes = 110'000;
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

    /// An object with each table that came, by name. One without a section has its `help` too.
    std::string json() const;

private:
    struct Kept {
        std::string columns;
        TopRows rows;
        bool has_section;
    };

    std::map<std::string, Kept, std::less<>> tables_;
    bool has_cluster_ = false;
};

}  // namespace npupipe::html
