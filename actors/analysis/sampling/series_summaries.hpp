// The small tables that sum up the sampled series: the vendor's nine, and one of npupipe's for all series.
#pragma once

#include <vector>

#include "host/analysis.hpp"
#include "sampling/series_totals.hpp"

namespace npupipe::actors {

std::vector<TableType> series_summary_tables();

/// Appends each of those tables, even without rows.
void write_series_summaries(const SeriesTotals& totals, const AnalysisContext& context, core::Batch& tables);

}  // namespace npupipe::actors
