#include "sqlite/profile_tables.hpp"

#include <stdexcept>
#include <utility>

#include "sqlite/enumerations.hpp"
#include "sqlite/schema.hpp"

namespace npupipe::sqlite {
namespace {

// The journal lets a killed run's file go back to its last commit. Like every other output, it is not synced.
// The lock is held between transactions too, so that no reader can make a commit fail.
constexpr const char* settings = R"(
    PRAGMA auto_vacuum = NONE;
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA synchronous = OFF;
    PRAGMA temp_store = FILE;
    PRAGMA temp.journal_mode = OFF;
    PRAGMA cache_size = -1024;
    PRAGMA temp.cache_size = -1024;
    BEGIN EXCLUSIVE)";

Database with_tables(Database database, Release release) {
    create_tables(database, release);
    create_enumerations(database, release);
    return database;
}

}  // namespace

Database create_database(output::Folder& folder, const std::filesystem::path& dir, const std::string& name) {
    // SQLite would apply such a file of the earlier database to the new one.
    for (const char* suffix : {"-journal", "-wal"}) {
        const std::filesystem::path left = dir / (name + suffix);
        if (!exists(left) || is_empty(left)) continue;
        throw std::runtime_error(left.string() + " shows that a program is changing the earlier " + name +
                                 "; close that program, or remove both files");
    }
    folder.create(name);  // SQLite writes it, through a descriptor of its own
    Database database{dir / (name + ".partial")};
    database.execute("PRAGMA page_size = " + std::to_string(page_bytes) + ';' + settings);
    return database;
}

ProfileTables::ProfileTables(Database opened, Dialect dialect)
    : database{with_tables(std::move(opened), dialect.release)}, session{database, dialect} {}

void ProfileTables::add(Capture capture) {
    session.add(capture);
    tasks.set_capture(capture);
}

void ProfileTables::add(Batch<Task> batch) {
    for (const Task task : batch) {
        tasks.add(task);
        session.extend(task.raw().end_ns);
    }
    count(batch.size());
}

void ProfileTables::add(Batch<Span> batch) {
    for (const Span span : batch) {
        calls_.add(span);
        session.extend(span.raw().end_ns);
    }
    count(batch.size());
}

void ProfileTables::count(std::size_t records) {
    uncommitted_ += records;
    if (uncommitted_ >= records_in_transaction && !session.is_stored()) flush();
}

void ProfileTables::flush() {
    tasks.flush();
    calls_.flush();
    database.execute("COMMIT; BEGIN");
    uncommitted_ = 0;
}

void ProfileTables::finish() {
    session.finish();
    tasks.finish();
    calls_.finish();
    copies_.finish();
}

void ProfileTables::commit() {
    drop_empty_tables(database);
    database.execute("COMMIT");
}

}  // namespace npupipe::sqlite
