// msprof's database while it is being written: the connection, and the writers of its tables.
#pragma once

#include <npupipe/records.hpp>

#include <cstddef>
#include <filesystem>
#include <string>

#include "output/folder.hpp"
#include "sqlite/calls.hpp"
#include "sqlite/dialect.hpp"
#include "sqlite/table_copies.hpp"
#include "sqlite/tasks.hpp"

namespace npupipe::sqlite {

/// Creates NAME.partial in the folder, whose path is `dir`, and begins a transaction on it.
/// Close the database before the folder, so that the journal is gone before the file has its final name.
Database create_database(output::Folder& folder, const std::filesystem::path& dir, const std::string& name);

class ProfileTables {
public:
    /// The database must be new.
    ProfileTables(Database opened, Dialect dialect);

    void add(Capture capture);
    void add(Batch<Task> batch);
    void add(Batch<Span> batch);
    void add(Table table) { copies_.add(table); }

    /// Ends a transaction, and begins the next. Until the first call, the longest tables are written in bulk.
    void flush();
    /// Fills the tables that had to wait. They can then be queried, and the empty ones are still there.
    void finish();
    /// Drops the empty tables, and ends the last transaction.
    void commit();

    Database database;
    Strings strings{database};
    Session session;
    Tasks tasks{database, strings, session};

private:
    static constexpr std::size_t records_in_transaction = 1 << 16;

    void count(std::size_t records);

    Calls calls_{database, strings, session};
    TableCopies copies_{database, session};
    std::size_t uncommitted_ = 0;
};

}  // namespace npupipe::sqlite
