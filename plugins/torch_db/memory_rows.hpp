// MEMORY_RECORD and OP_MEMORY, from the tables of `summarize`.
//
// Those come by another input than the tasks. So that no byte of the database depends on how the two interleave, their
// texts have ids of their own, as they have with torch_npu, and wait in a temporary table.
#pragma once

#include <npupipe/records.hpp>

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <string>

#include "sqlite/rows.hpp"

namespace npupipe::torch_db {

class MemoryRows {
public:
    explicit MemoryRows(sqlite::Database& database);

    /// Does nothing for any other table than torch_memory_record and torch_operator_memory.
    void add(Table table);
    void finish();

private:
    sqlite::Number number_of(const npupipe_cell& cell);

    sqlite::Database& database_;
    sqlite::Rows records_;
    sqlite::Rows allocations_;
    sqlite::Statement add_text_;
    boost::unordered_flat_map<std::string, std::int64_t> ids_;  ///< of names of operators, whose number is capped
};

}  // namespace npupipe::torch_db
