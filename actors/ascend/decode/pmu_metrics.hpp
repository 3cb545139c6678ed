// Works out a task's PMU columns from its raw counters, as the vendor does.
#pragma once

#include <npupipe/plugin.h>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "capture/metadata.hpp"
#include "wire/pmu_table.hpp"

namespace npupipe::actors {

/// A group's column, with its events found among the counters.
struct CountedColumn {
    CountedColumn(const wire::GroupColumn& column, std::span<const std::uint16_t> events);
    /// One counter as it is.
    explicit CountedColumn(std::size_t counter) : weights{{counter, 1}} {}

    /// Writes a value for each of its headers, and returns their end.
    double* compute(const npupipe_counters& counters, double time_us, double rated_mhz, double* out) const;

    wire::Form form = wire::Form::count;
    std::vector<std::pair<std::size_t, double>> weights;  ///< by counter; events that were not counted are left out
    std::optional<std::size_t> divisor;                   ///< the counter under a quotient
    bool is_complete = true;                              ///< all its events were counted
};

std::vector<std::string> headers_of(const wire::GroupColumn& column, std::string_view prefix);

class PmuMetrics {
public:
    struct Header {
        std::string name;
        npupipe_metric_style style = NPUPIPE_METRIC_REAL;
    };

    PmuMetrics(wire::Family family, const PmuSetup& setup);

    const std::vector<Header>& headers() const { return headers_; }
    const std::vector<std::string>& unknown_groups() const { return unknown_groups_; }

    /// Writes a value for each header. The task must have counters.
    void compute(const npupipe_task& task, const DeviceInfo& device, std::span<double> values) const;

    /// Whether its cores cannot have had as many cycles as the task reports.
    static bool is_impossible(const npupipe_task& task, const DeviceInfo& device);

private:
    struct Side {
        bool is_vector;
        std::vector<CountedColumn> columns;
    };

    void add_side(bool is_vector, const PmuSide& setup, const PmuSide& named_by);
    void add_column(const wire::GroupColumn& column, std::string_view prefix, const PmuSide& setup);
    std::optional<std::size_t> header_at(std::string_view name) const;
    double time_us(const npupipe_task& task, const npupipe_counters& counters, std::uint32_t cores) const;
    double* compute_side(const Side& side, const npupipe_task& task, const DeviceInfo& device, double* out) const;

    const wire::Chip& chip_;
    std::vector<Header> headers_;
    std::vector<std::string> unknown_groups_;
    std::vector<Side> sides_;
    std::vector<std::size_t> blanks_;

    // The columns that the last two are derived from.
    std::optional<std::size_t> vec_ratio_;
    std::optional<std::size_t> mac_ratio_;
    std::optional<std::size_t> mte2_ratio_;
    bool has_memory_bound_ = false;
    bool has_cube_utilization_ = false;
};

}  // namespace npupipe::actors
