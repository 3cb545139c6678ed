// analysis.db: the split of each step's time, and the figures of communication.
#pragma once

#include <npupipe/records.hpp>

#include <cstdint>
#include <map>
#include <string>

#include "sqlite/database.hpp"
#include "torch_db/step_split.hpp"

namespace npupipe::torch_db {

class AnalysisTables {
public:
    /// The database must be new.
    explicit AnalysisTables(sqlite::Database opened);

    /// Does nothing for a table that is not of the analysis `communication`.
    void add(Table table);
    void add(const StepSplit& split);
    /// Ends the transaction.
    void commit();

private:
    /// A table with rows for each operator. It has no column for a device, and the devices of one process give a
    /// group's operators the same names. So, as with the vendor, each group has the operators of its first device.
    struct OperatorTable {
        OperatorTable(sqlite::Database& database, const std::string& name, std::size_t width);

        bool takes(const npupipe_cell& device, const std::string& group);

        sqlite::Statement insert;
        sqlite::Statement remove_group;
        std::map<std::string, std::int64_t> devices;  ///< by group
    };

    void add_times(Table table);
    void add_bandwidth(Table table);
    void add_matrix(Table table);

    sqlite::Database database_;
    sqlite::Statement add_step_;
    OperatorTable times_;
    OperatorTable bandwidth_;
    sqlite::Statement add_route_;
    bool has_steps_ = false;
};

}  // namespace npupipe::torch_db
