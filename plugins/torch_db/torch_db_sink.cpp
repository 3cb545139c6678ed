// The `torch_db` sink: torch_npu's two databases. The larger one is msprof's, with PyTorch's tables added.
#include <npupipe/sink.hpp>

#include <optional>
#include <stdexcept>
#include <string>

#include "sqlite/profile_tables.hpp"
#include "support/parsing.hpp"
#include "torch_db/analysis_tables.hpp"
#include "torch_db/framework_rows.hpp"
#include "torch_db/memory_rows.hpp"
#include "torch_db/metadata.hpp"

namespace npupipe::torch_db {
namespace {

/// Versions are such as "8.3.RC1" and "9.0.0".
sqlite::Release release_of(std::string_view version) {
    const std::optional<unsigned> major = text::number<unsigned>(text::cut(version, '.'));
    if (major && *major < 9) return sqlite::Release::cann_8;
    return major == 9U && text::cut(version, '.') == "0" ? sqlite::Release::cann_9_0 : sqlite::Release::latest;
}

std::vector<HostStep> steps_of(sqlite::Database& database) {
    std::vector<HostStep> steps;
    sqlite::Statement step{database, "SELECT id, startNs, endNs FROM STEP_TIME ORDER BY startNs"};
    while (step.next()) steps.push_back({step.integer(0), step.integer(1), step.integer(2)});
    return steps;
}

/// The larger database, and the writers of its tables.
struct TorchTables {
    TorchTables(sqlite::Database database, sqlite::Release release)
        : profile{std::move(database), {.release = release, .is_strict = true}},
          framework{profile.database, profile.strings},
          memory{profile.database} {
        // Older releases always have these two texts, for their tables of sampled counters.
        if (release == sqlite::Release::latest) return;
        for (const std::string_view core : {"AIC", "AIV"}) profile.strings.id_of(core);
    }

    sqlite::ProfileTables profile;
    FrameworkRows framework;
    MemoryRows memory;
};

class TorchDbSink final : public Sink {
public:
    static constexpr const char* help =
        "Writes torch_npu's ascend_pytorch_profiler.db and analysis.db. `npupipe analyse` uses it.";
    static constexpr const char* output_files = "ascend_pytorch_profiler.db|analysis.db";
    static constexpr Option dir{"dir", required<std::string_view>,
                                "The folder to write to; it is created if it does not exist"};
    static constexpr Option file{"file", "ascend_pytorch_profiler.db",
                                 "The name of the larger database. Only `npupipe analyse` can give it another"};
    static constexpr Option rank{"rank", -1, "The process's rank in its job, or -1 for none"};
    static constexpr Option cann_version{
        "cann_version", "", "The version of CANN whose columns to use, such as 8.5.0; by default the newest"};
    static constexpr Option metadata{"metadata", "", "The path of profiler_metadata.json, if there is one"};
    static constexpr Option analysis{"analysis", true, "Whether to write analysis.db"};

    explicit TorchDbSink(const Options& options)
        : folder_{options[dir]}, rank_{options[rank]}, splitter_{std::filesystem::absolute(options[dir])} {
        const std::string name{options[file]};
        if (name.find('/') != std::string::npos) throw std::runtime_error("file: give a name, and not a path");
        tables_.emplace(sqlite::create_database(folder_, options[dir], name), release_of(options[cann_version]));
        add_metadata(tables_->profile.database, options[metadata]);
        if (options[analysis]) analysis_.emplace(sqlite::create_database(folder_, options[dir], "analysis.db"));
    }

    void on_capture(Capture capture) override { tables_->profile.add(capture); }
    void on_tasks(Batch<Task> tasks) override {
        tables_->profile.add(tasks);
        for (const Task task : tasks) splitter_.add(task);
    }

    void on_spans(Batch<Span> spans) override {
        tables_->profile.add(spans);
        for (const Span span : spans) splitter_.add(span);
    }

    void on_framework_spans(Batch<Span> spans) override {
        for (const Span span : spans) {
            tables_->framework.add(span);
            if (span.level() != "step") continue;
            const auto number = text::number<std::uint32_t>(span.name().substr(span.name().rfind('#') + 1));
            if (number) tables_->profile.tasks.add_step(*number, span.raw().start_ns, span.raw().end_ns);
        }
    }

    void on_table(Table table) override {
        tables_->profile.add(table);
        tables_->memory.add(table);
        if (analysis_) analysis_->add(table);
    }

    void finish(Ending /*ending*/) override {
        sqlite::Database& database = tables_->profile.database;
        tables_->profile.finish();
        tables_->framework.finish();
        tables_->memory.finish();
        sqlite::Statement{database, "UPDATE RANK_DEVICE_MAP SET rankId = ?"}.run(rank_);
        if (analysis_) {
            splitter_.finish(steps_of(database), tables_->framework.first_start_ns(),
                             [this](const StepSplit& split) { analysis_->add(split); });
            analysis_->commit();
        }
        tables_->profile.commit();
        analysis_.reset();
        tables_.reset();
        folder_.close();
    }

private:
    output::Folder folder_;
    std::int64_t rank_;
    StepSplitter splitter_;
    std::optional<TorchTables> tables_;
    std::optional<AnalysisTables> analysis_;
};

}  // namespace
}  // namespace npupipe::torch_db

using npupipe::torch_db::TorchDbSink;
NPUPIPE_SINK(TorchDbSink, "torch_db", TorchDbSink::dir, TorchDbSink::file, TorchDbSink::rank, TorchDbSink::cann_version,
             TorchDbSink::metadata, TorchDbSink::analysis)
