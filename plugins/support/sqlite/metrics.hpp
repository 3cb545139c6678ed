// TASK_PMU_INFO: the PMU columns of op_summary.csv, under the names and in the units of the vendor's database.
#pragma once

#include <npupipe/records.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sqlite/rows.hpp"
#include "sqlite/strings.hpp"

namespace npupipe::sqlite {

class Metrics {
public:
    Metrics(Database& database, Strings& strings) : strings_{strings}, rows_{database, "TASK_PMU_INFO", 3, {}} {}

    /// Does nothing for a capture without PMU columns.
    void set_columns(Capture capture);
    /// Does nothing for a task without their values.
    void add(Task task, std::int64_t global_id);
    void flush() { rows_.flush(); }

private:
    struct Column {
        std::size_t index;  ///< among the task's metrics
        std::int64_t name;
        double scale;
    };

    /// A pipe that one kind of core counts although it has none, and that op_summary.csv therefore omits.
    struct OmittedPipe {
        bool is_vector;
        std::size_t counter;
        std::size_t time_index;  ///< of that kind of core's total time, which its cycles follow
        std::int64_t time_name;
        std::int64_t ratio_name;
    };

    void find_omitted_pipes(Capture capture, bool is_vector);

    Strings& strings_;
    Rows rows_;
    std::vector<Column> columns_;
    std::vector<OmittedPipe> omitted_;
};

}  // namespace npupipe::sqlite
