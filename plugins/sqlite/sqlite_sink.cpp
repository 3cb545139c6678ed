// The `sqlite` sink: msprof.db, in the vendor's schema.
#include <npupipe/sink.hpp>

#include <filesystem>
#include <optional>
#include <string>

#include "output/folder.hpp"
#include "sqlite/calls.hpp"
#include "sqlite/enumerations.hpp"
#include "sqlite/schema.hpp"
#include "sqlite/table_copies.hpp"
#include "sqlite/tasks.hpp"

namespace npupipe::sqlite {
namespace {

// The journal lets a killed run's file go back to its last commit. Like every other output, it is not synced.
// The lock is held throughout, so that no reader can make a commit fail.
constexpr const char* settings = R"(
    PRAGMA page_size = 16384;
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA synchronous = OFF;
    PRAGMA temp_store = FILE;
    PRAGMA temp.journal_mode = OFF;
    BEGIN EXCLUSIVE)";

Database open(const std::filesystem::path& file) {
    Database database{file};
    database.execute(settings);
    create_tables(database);
    create_enumerations(database);
    return database;
}

/// The open database, and the writers of its tables.
struct Tables {
    explicit Tables(const std::filesystem::path& file) : database{open(file)} {}

    Database database;
    Strings strings{database};
    Session session{database};
    Tasks tasks{database, strings, session};
    Calls calls{database, strings, session};
    TableCopies copies{database};
};

class SqliteSink final : public Sink {
public:
    static constexpr const char* help = "Writes msprof.db, an SQLite database in the vendor's schema.";
    static constexpr const char* output_files = "msprof.db";
    static constexpr Option dir{"dir", required<std::string_view>, "The folder to write to; it is created if need be"};

    explicit SqliteSink(const Options& options) : folder_{options[dir]} {
        const std::string name = "msprof.db";
        // SQLite would apply such a file of the earlier database to the new one.
        for (const char* suffix : {"-journal", "-wal"}) {
            const std::filesystem::path left = std::filesystem::path{options[dir]} / (name + suffix);
            if (!exists(left) || is_empty(left)) continue;
            throw std::runtime_error(left.string() + " shows that a program is changing the earlier " + name +
                                     "; close that program, or remove both files");
        }
        folder_.create(name);  // SQLite writes it, through a descriptor of its own
        tables_.emplace(std::filesystem::path{options[dir]} / (name + ".partial"));
    }

    void on_capture(Capture capture) override {
        tables_->session.add(capture);
        tables_->tasks.set_capture(capture);
    }

    void on_tasks(Batch<Task> tasks) override {
        for (const Task task : tasks) {
            tables_->tasks.add(task);
            tables_->session.extend(task.raw().end_ns);
        }
        count(tasks.size());
    }

    void on_spans(Batch<Span> spans) override {
        for (const Span span : spans) {
            tables_->calls.add(span);
            tables_->session.extend(span.raw().end_ns);
        }
        count(spans.size());
    }

    void on_table(Table table) override { tables_->copies.add(table); }

    void flush() override {
        tables_->tasks.flush();
        tables_->calls.flush();
        tables_->database.execute("COMMIT; BEGIN");
        uncommitted_ = 0;
    }

    void finish(Ending /*ending*/) override {
        tables_->session.finish();
        tables_->tasks.finish();
        tables_->calls.finish();
        tables_->copies.finish(tables_->session.process(), tables_->session.has(NPUPIPE_CAPTURE_IMPORTED));
        drop_empty_tables(tables_->database);
        tables_->database.execute("COMMIT");
        tables_.reset();  // the journal goes with the connection, before the file has its final name
        folder_.close();
    }

private:
    static constexpr std::size_t records_in_transaction = 1 << 16;

    void count(std::size_t records) {
        uncommitted_ += records;
        if (uncommitted_ >= records_in_transaction) flush();
    }

    output::Folder folder_;
    std::optional<Tables> tables_;
    std::size_t uncommitted_ = 0;
};

}  // namespace
}  // namespace npupipe::sqlite

NPUPIPE_SINK(npupipe::sqlite::SqliteSink, "sqlite", npupipe::sqlite::SqliteSink::dir)
