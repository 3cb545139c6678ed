// Lists the tables that the page shows, and the share of the file that each may take.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "html/step_groups.hpp"

namespace npupipe::html {

/// What a report is about. The tables that come decide it: the last of these to which one of them belongs.
enum class Subject : std::uint8_t { any, profile, several_profiles, comparison };

struct ShownTable {
    std::string_view name;
    /// The id of a duration, whose greatest are kept. Without it, the first rows are kept, equally many of each device.
    std::string_view ranked_by;
    std::size_t max_bytes;
    Subject subject = Subject::profile;
    /// The id of a column. Neighbouring rows with the same cell there make one picture, so all or none of them are
    /// kept.
    std::string_view whole_by;
};

/// The tables that have a section of their own. Any other table is listed under "More tables".
inline constexpr auto shown_tables = std::to_array<ShownTable>({
    {"findings", "", 60'000, Subject::any},
    {"device_time", "", 20'000},
    {"clock_offsets", "", 10'000},
    {"idle_causes", "", 5'000},
    {"idle_gaps", "time_ns", 50'000},
    {"idle_followers", "time_ns", 20'000},
    {"steps", "", StepGroups::max_bytes},
    {"step_kinds", "", 10'000},
    {"step_outliers", "time_ns", 10'000},
    {"layers", "", 120'000, Subject::profile, "step"},
    {"blocks", "", 10'000},
    {"layer_blocks", "", 100'000, Subject::profile, "step_kind"},
    {"block_operators", "", 80'000},
    {"patterns", "", 10'000},
    {"avoidable_work", "", 5'000},
    {"modules", "", 40'000},
    {"what_if", "", 20'000},
    {"step_path_shares", "", 20'000},
    {"peaks", "", 5'000},
    {"memory_peaks", "", 5'000},
    {"memory_timeline", "", 150'000, Subject::profile, "component"},
    {"memory_holders", "", 15'000},
    {"idle_host_work", "time_ns", 10'000},
    {"ranges", "time_ns", 40'000},
    {"operators", "total_time_ns", 300'000},
    {"operator_types", "total_time_ns", 80'000},
    {"operator_shapes", "total_time_ns", 150'000},
    {"fusion_candidates", "time_ns", 20'000},
    {"api_statistic", "time_ns", 40'000},
    {"scope_summary", "self_ns", 15'000},
    {"core_utilisation", "", 5'000},
    {"core_summary", "", 30'000},
    {"core_rounds", "", 30'000},
    {"core_bubbles", "time_ns", 15'000},
    {"critical_path", "", 40'000},
    {"core_leaves", "total_time_ns", 20'000},

    {"jobs", "", 50'000, Subject::several_profiles},
    {"stages", "", 20'000, Subject::several_profiles},
    {"stage_spans", "", 150'000, Subject::several_profiles, "rank"},
    {"ranks", "", 600'000, Subject::several_profiles},
    {"rank_sources", "", 400'000, Subject::several_profiles},
    {"rank_steps", "excess_ns", 400'000, Subject::several_profiles},
    {"rank_causes", "excess_ns", 60'000, Subject::several_profiles},
    {"arrivals", "wait_ns", 80'000, Subject::several_profiles},
    {"links", "excess_ns", 80'000, Subject::several_profiles},
    {"sweep_runs", "", 100'000, Subject::several_profiles},
    {"variants", "total_time_ns", 300'000, Subject::several_profiles},

    {"diff_notes", "", 200'000, Subject::comparison},
    {"diff_runs", "", 200'000, Subject::comparison},
    {"diff_wholes", "", 200'000, Subject::comparison},
    {"diff_parts", "", 500'000, Subject::comparison},
    {"diff_groups", "", 400'000, Subject::comparison},
    {"diff_operators", "", 700'000, Subject::comparison},
    {"diff_memory", "", 50'000, Subject::comparison},
});

/// The page leaves these to the CSV files: they repeat what a section shows, or have a row for each record. So do the
/// tables of host scopes, whose names start with "scope_", and those of sampled series, whose names end with
/// "_samples".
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
                                                                        "transfers",
                                                                        "core_stages",
                                                                        "clock_fits",
                                                                        "rank_clocks",
                                                                        "counters",
                                                                        "kernel_labels",
                                                                        "work_units",
                                                                        "work_parts",
                                                                        "set_apart",
                                                                        "step_path"});

}  // namespace npupipe::html
