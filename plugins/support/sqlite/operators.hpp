// COMPUTE_TASK_INFO and COMMUNICATION_SCHEDULE_TASK_INFO: the operator of each kernel.
#pragma once

#include <npupipe/records.hpp>

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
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
    void flush();

private:
    /// The ids of three lists, over a task's inputs or its outputs.
    struct Tensors {
        std::int64_t formats;
        std::int64_t data_types;
        std::int64_t shapes;
    };

    /// Of a kernel's inputs and outputs.
    using Lists = std::array<Tensors, 2>;
    static constexpr std::size_t max_remembered_bytes = 1 << 20;

    Tensors tensors_of(Task task, bool outputs);
    Lists lists_of(Task task);

    Strings& strings_;
    Rows computing_;
    Rows scheduling_;
    /// By the bytes of the tensors, whose texts are interned.
    boost::unordered_flat_map<std::string, Lists, std::hash<std::string>> lists_;
    std::size_t remembered_bytes_ = 0;
    // Kept for their capacity.
    std::string key_;
    std::string formats_;
    std::string data_types_;
    std::string shapes_;
};

}  // namespace npupipe::sqlite
