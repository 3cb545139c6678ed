// Adds up the kernels of one row of work_units, and writes that row with its parts.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "diff/time_log.hpp"
#include "diff/typical_steps.hpp"
#include "diff/work_tables.hpp"
#include "model/labels.hpp"
#include "table/table_builder.hpp"

namespace npupipe::actors::comparing {

struct WorkTables {
    explicit WorkTables(core::Names& all_names) : names{all_names} {}

    core::Names& names;
    core::TableBuilder units{names, work_units_table};
    core::TableBuilder parts{names, work_parts_table};
    core::TableBuilder set_apart{names, set_apart_table};
};

/// One kernel, with the idle time before it.
struct LoggedKernel {
    std::span<const TimeLog::Entry> gap;
    std::int64_t idle_ns = 0;
    std::int64_t communication_ns = 0;
    std::int64_t computing_ns = 0;
    std::uint16_t part = 0;
    Label label;

    std::int64_t ns() const { return idle_ns + communication_ns + computing_ns; }
};

class UnitSums {
public:
    /// Past this many rows, the smallest shapes of an operator are added up as one, and then the smallest operators.
    static constexpr std::size_t max_operator_rows = 2000;

    /// `length` is how many steps, or kernels, it is going to get.
    UnitSums(const TimeLog& log, std::int64_t length)
        : log_{log}, parts_(log.parts().size()), busy_{length}, idle_{length} {}

    /// `position` counts those steps or kernels from 0.
    void add(const LoggedKernel& kernel, std::int64_t position, bool begins_step);

    struct Heading {
        std::uint32_t device;
        std::int64_t count = 1;
        bool is_step = false;
        core::Name kind = nullptr;
        bool is_inferred = false;
        bool has_time_between = true;
    };
    void write(const Heading& heading, WorkTables& tables) const;
    std::int64_t time_ns() const { return time_ns_; }

private:
    struct Sum {
        std::int64_t kernels = 0;
        std::int64_t ns = 0;
    };
    class Rows;

    void write_operators(Rows& rows) const;

    const TimeLog& log_;
    std::vector<Sum> parts_;
    ByCause between_;
    std::array<std::int64_t, block_names.size()> blocks_{};
    std::vector<std::array<std::int64_t, 3>> layers_;  ///< forward, backward, and as a draft
    std::int64_t time_ns_ = 0;
    SumVariance busy_;
    SumVariance idle_;
};

}  // namespace npupipe::actors::comparing
