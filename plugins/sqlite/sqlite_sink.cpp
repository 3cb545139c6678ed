// The `sqlite` sink: msprof.db, in the vendor's schema.
#include <npupipe/sink.hpp>

#include <optional>

#include "sqlite/profile_tables.hpp"

namespace npupipe::sqlite {
namespace {

class SqliteSink final : public Sink {
public:
    static constexpr const char* help = "Writes msprof.db, an SQLite database in the vendor's schema.";
    static constexpr const char* output_files = "msprof.db";
    static constexpr Option dir{"dir", required<std::string_view>,
                                "The folder to write to; it is created if it does not exist"};

    explicit SqliteSink(const Options& options) : folder_{options[dir]} {
        tables_.emplace(create_database(folder_, options[dir], output_files), Dialect{});
    }

    void on_capture(Capture capture) override { tables_->add(capture); }
    void on_tasks(Batch<Task> tasks) override { tables_->add(tasks); }
    void on_spans(Batch<Span> spans) override { tables_->add(spans); }
    void on_table(Table table) override { tables_->add(table); }
    void flush() override { tables_->flush(); }

    void finish(Ending /*ending*/) override {
        tables_->finish();
        tables_->commit();
        tables_.reset();
        folder_.close();
    }

private:
    output::Folder folder_;
    std::optional<ProfileTables> tables_;
};

}  // namespace
}  // namespace npupipe::sqlite

NPUPIPE_SINK(npupipe::sqlite::SqliteSink, "sqlite", npupipe::sqlite::SqliteSink::dir)
