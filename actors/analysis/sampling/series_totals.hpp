// What is kept of all the samples, in memory that does not grow with their number.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <utility>

#include "record/sample.hpp"

namespace npupipe::actors {

/// Of one of a sample's values, wherever that was known.
struct ValueTotals {
    double count = 0;
    double sum = 0;
    double least = 0;
    double most = 0;

    /// Unknown without any value.
    double mean() const { return count == 0 ? SeriesSample::unknown : sum / count; }
};

/// Of one part of one series, such as one HBM stack.
struct PartTotals {
    std::int64_t samples = 0;
    SeriesSample first;
    SeriesSample last;
    std::array<ValueTotals, SeriesSample::max_values> values{};
};

class SeriesTotals {
public:
    /// By part.
    using Parts = std::map<std::uint32_t, PartTotals>;

    void add(const SeriesSample& sample);

    /// By series and device.
    const std::map<std::pair<Series, std::uint32_t>, Parts>& all() const { return all_; }
    /// The host memory that the process stayed within for this share of the samples in which it held any.
    double host_memory_kb_at(double share) const;

private:
    /// Past so many different amounts, each is rounded up to a coarser step.
    static constexpr std::size_t max_amounts = 1 << 14;

    void add_amount(double kb);

    std::map<std::pair<Series, std::uint32_t>, Parts> all_;
    std::map<double, std::int64_t> amounts_;
    double step_kb_ = 1;
};

}  // namespace npupipe::actors
