#include "host/registry.hpp"

#include <algorithm>
#include <array>

namespace npupipe::actors {

// The build lists the files of analyses/ in this one, each as NPUPIPE_ANALYSIS(name).
#define NPUPIPE_ANALYSIS(name) AnalysisType name##_analysis();
#include "analyses.inc"
#undef NPUPIPE_ANALYSIS

namespace {

/// The order of their tables in an output. Any other analysis follows these, in order of name.
constexpr auto first_analyses =
    std::to_array<std::string_view>({"op_statistic",  "api_statistic", "device_time",     "communication_statistic",
                                     "scope_summary", "step_trace",    "step_trace_time", "msprof_tx",
                                     "fusion_op",     "memory",        "task_counters",   "collectives",
                                     "transfers",     "idle",          "clock",           "collective_window",
                                     "operators",     "fusion",        "findings",        "steps",
                                     "ranges",        "cores"});

std::vector<AnalysisType> collect_analyses() {
    std::vector<AnalysisType> types{
#define NPUPIPE_ANALYSIS(name) name##_analysis(),
#include "analyses.inc"
#undef NPUPIPE_ANALYSIS
    };
    const auto place = [](const AnalysisType& type) {
        return std::find(first_analyses.begin(), first_analyses.end(), type.name);
    };
    std::stable_sort(types.begin(), types.end(), [&](const auto& a, const auto& b) { return place(a) < place(b); });
    return types;
}

}  // namespace

const std::vector<AnalysisType>& analysis_types() {
    static const std::vector<AnalysisType> types = collect_analyses();
    return types;
}

std::vector<AnalysisType> chosen_analyses(const std::function<bool(std::string_view name)>& is_chosen) {
    std::set<std::string_view> names;
    const std::function<void(const AnalysisType&)> add = [&](const AnalysisType& type) {
        if (!names.insert(type.name).second) return;
        for (const AnalysisType& other : analysis_types()) {
            if (std::count(type.uses.begin(), type.uses.end(), other.name) > 0) add(other);
        }
    };
    for (const AnalysisType& type : analysis_types()) {
        if (type.is_vendors || is_chosen(type.name)) add(type);
    }
    std::vector<AnalysisType> types = analysis_types();
    std::erase_if(types, [&](const AnalysisType& type) { return !names.contains(type.name); });
    return types;
}

std::vector<TableType> tables_of_analyses() {
    std::vector<TableType> tables;
    for (const AnalysisType& type : analysis_types())
        tables.insert(tables.end(), type.tables.begin(), type.tables.end());
    return tables;
}

}  // namespace npupipe::actors
