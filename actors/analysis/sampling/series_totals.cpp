#include "sampling/series_totals.hpp"

#include <algorithm>
#include <cmath>

#include "sampling/series_tables.hpp"

namespace npupipe::actors {

void SeriesTotals::add(const SeriesSample& sample) {
    PartTotals& part = all_[{sample.series, sample.at.device}][sample.part];
    if (part.samples++ == 0) part.first = sample;
    part.last = sample;
    for (std::size_t i = 0; i < table_of(sample.series).values; ++i) {
        const double value = sample.values[i];
        if (std::isnan(value)) continue;
        ValueTotals& totals = part.values[i];
        totals.least = totals.count == 0 ? value : std::min(totals.least, value);
        totals.most = std::max(totals.most, value);
        totals.sum += value;
        totals.count += 1;
    }
    if (sample.series == Series::host_memory && sample.values[1] > 0) add_amount(sample.values[1]);
}

void SeriesTotals::add_amount(double kb) {
    const auto rounded = [this](double amount) { return std::ceil(amount / step_kb_) * step_kb_; };
    ++amounts_[rounded(kb)];
    while (amounts_.size() > max_amounts) {
        step_kb_ *= 2;
        for (const auto& [amount, count] : std::exchange(amounts_, {})) amounts_[rounded(amount)] += count;
    }
}

double SeriesTotals::host_memory_kb_at(double share) const {
    std::int64_t samples = 0;
    for (const auto& [amount, count] : amounts_) samples += count;
    auto before = static_cast<std::int64_t>(std::ceil(static_cast<double>(samples - 1) * share));
    for (const auto& [amount, count] : amounts_) {
        before -= count;
        if (before < 0) return amount;
    }
    return 0;
}

}  // namespace npupipe::actors
