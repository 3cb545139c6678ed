// COMPUTE_TASK_INFO and COMMUNICATION_SCHEDULE_TASK_INFO: the operator of each kernel.
#pragma once

#include <npupipe/records.hpp>

#include <cstdint>
#include <string>

#include "sqlite/dialect.hpp"
#include "sqlite/rows.hpp"
#include "sqlite/strings.hpp"

namespace npupipe::sqlite {

class Operators {
public:
    Operators(Database& database, Strings& strings, Release release);

    /// Does nothing for a task without an operator.
    void add(Task task, std::int64_t global_id);
    Rows& kernel_rows() { return computing_; }
    void flush();

private:
    /// The ids of three lists, over a task's inputs or its outputs.
    struct Tensors {
        std::int64_t formats;
        std::int64_t data_types;
        std::int64_t shapes;
    };

    Tensors tensors_of(Task task, bool outputs);

    Strings& strings_;
    Rows computing_;
    Rows scheduling_;
    // Kept for their capacity.
    std::string formats_;
    std::string data_types_;
    std::string shapes_;
};

}  // namespace npupipe::sqlite
