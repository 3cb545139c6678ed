#include "commands/diff_folder.hpp"

#include <fmt/core.h>

#include "commands/running.hpp"
#include "config_state.hpp"
#include "diff/tables.hpp"
#include "engine/outlet.hpp"

namespace npupipe::api {
namespace {

namespace fs = std::filesystem;

constexpr const char* markdown_name = "diff.md";

/// Emits the tables of a comparison, and then those of each of its members.
class ComparisonSource final : public core::Actor {
public:
    ComparisonSource(const Comparison& comparison, core::Outlet& outlet) : comparison_{comparison}, outlet_{outlet} {}

    core::Work work() override {
        const Comparison& next = sent_ == 0 ? comparison_ : comparison_.members[sent_ - 1];
        core::BatchRef batch = outlet_.pool().make<npupipe_table>();
        actors::comparing::send_tables(next, outlet_.names(),
                                       [&](core::TableBuilder& table) { table.write_to(*batch); });
        outlet_.account().created += batch->size();
        outlet_.emit(std::move(batch));
        return sent_++ < comparison_.members.size() ? core::Work::more : core::Work::done;
    }

private:
    const Comparison& comparison_;
    core::Outlet& outlet_;
    std::size_t sent_ = 0;
};

/// A new result replaces the earlier one in its folder, and that may be the very run that is compared.
void check_holds_no_export(const fs::path& folder) {
    const std::optional<core::Manifest> manifest = fs::is_directory(folder) ? core::manifest_in(folder) : std::nullopt;
    if (!manifest || !manifest->is_finished || manifest->files.contains(markdown_name)) return;
    throw UsageError{fmt::format(
        "{} holds the result of another command, which diff would replace; write somewhere else", folder.string())};
}

}  // namespace

DiffFolder::DiffFolder(const DiffOptions& options, std::vector<fs::path> files_read)
    : options_{options}, outputs_{{.force = options.force, .files_read = std::move(files_read)}, {}} {
    check_holds_no_export(options.output);
    const auto& tables = actors::comparing::diff_tables;
    const auto make = [this](const Options& /*options*/, core::Outlet& outlet) {
        return std::make_unique<ComparisonSource>(*comparison_, outlet);
    };
    ConfigAccess::add_source(config_, "comparison",
                             {.name = "diff",
                              .role = core::Role::source,
                              .produces = core::tables,
                              .make = make,
                              .emitted_tables = {tables.begin(), tables.end()}});
    for (const char* format : {"csv", "html"})
        config_.add_sink(format, format, {"comparison"}, {{"dir", options.output}});
    outputs_.add_file(options.output, markdown_name);
    outputs_.open(ConfigAccess::plan(config_));
    outputs_.manifest.inputs = {fs::absolute(options.before), fs::absolute(options.after)};
}

void DiffFolder::write(Comparison& comparison) {
    comparison_ = &comparison;
    Report report = run_to_end(config_, outputs_, 0, options_.callbacks);
    if (report.succeeded())
        core::write_text(core::partial_of(options_.output / markdown_name), comparison.to_markdown());
    outputs_.conclude(report);
    if (!report.succeeded()) throw StartError{report.errors.empty() ? "interrupted" : report.errors.front()};
    comparison.warnings.insert(comparison.warnings.end(), report.warnings.begin(), report.warnings.end());
}

}  // namespace npupipe::api
