// MSTX_EVENTS, the memory tables and the sampled series, from the tables of `summarize`.
//
// Those come by another input than the tasks, and how two inputs interleave differs from run to run. So their rows wait
// in temporary tables until the end, and neither ids nor pages of the database depend on it.
#pragma once

#include <npupipe/records.hpp>

#include <map>
#include <vector>

#include "sqlite/database.hpp"
#include "sqlite/session.hpp"

namespace npupipe::sqlite {

class TableCopies {
public:
    TableCopies(Database& database, const Session& session);

    /// Does nothing for a table that the vendor's database lacks.
    void add(Table table);
    /// Call it when TASK has all its other rows.
    void finish();

private:
    void add_samples(Table table, std::size_t copy);

    Database& database_;
    const Session& session_;
    std::vector<Statement> inserts_;                   ///< for each copy
    std::map<std::size_t, Statement> sample_inserts_;  ///< for each of `sample_copies` that has had a row
};

}  // namespace npupipe::sqlite
