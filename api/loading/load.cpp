#include "loading/load.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "commands/export_job.hpp"
#include "commands/running.hpp"
#include "config_state.hpp"
#include "support/scratch_folder.hpp"

namespace npupipe::api {
namespace {

/// The sink gets what the sinks of an export get: the analyses' input, and their tables.
std::shared_ptr<FrameSink> add_frame_sink(Config& config, bool has_torch_tables) {
    const core::Plan plan = ConfigAccess::plan(config);
    Inputs inputs;
    for (const core::PlannedComponent& component : plan) {
        if (component.type->name != "summarize") continue;
        for (const std::size_t input : component.inputs) inputs.push_back(plan[input].name);
        inputs.push_back(component.name);
    }
    auto sink = std::make_shared<FrameSink>(has_torch_tables);
    config.add_sink("frames", sink, inputs);
    return sink;
}

/// The tables of the merge that an export has left in this folder. It has made none if it had no summaries.
Frames merged_frames(const std::filesystem::path& folder, const RunOptions& run) {
    const std::filesystem::path list = folder / "summaries.txt";
    if (!std::filesystem::exists(list)) return {};
    const auto sink = std::make_shared<FrameSink>(false);
    Config config;
    config.add_source("ranks", "summaries", {{"list", list}}).add_sink("frames", sink, {"ranks"});
    run_in_scratch(config, run.threads, {.is_cancelled = run.callbacks.is_cancelled});
    Frames frames = sink->take_frames();
    // The paths of the summaries would name files that are about to be removed.
    for (auto& [name, frame] : frames) {
        const std::optional<std::size_t> paths = name == "rank_sources" ? frame.find("summary") : std::nullopt;
        if (!paths) continue;
        for (Frame::Rows& rows : frame.batches)
            rows.chunks[*paths] = std::make_shared<Chunk>(frame.fields[*paths], rows.count);
    }
    return frames;
}

/// Puts the part's name and rank before the frame's columns, unless it has a column of that id.
Frame with_origin(const Frame& frame, const LoadedPart& part) {
    const std::array<npupipe_column, 2> columns{column::text("profile", "Profile", "The profile that the row is from"),
                                                column::integer("rank", "Rank", "That profile's rank")};
    const npupipe_text name{part.name.c_str(), static_cast<std::uint32_t>(part.name.size()), 0};
    const std::array<npupipe_cell, 2> cells{
        npupipe_cell{NPUPIPE_CELL_TEXT, {.text = &name}},
        part.rank ? npupipe_cell{NPUPIPE_CELL_INTEGER, {.integer = *part.rank}} : npupipe_cell{}};
    Frame result = frame;
    for (std::size_t i = columns.size(); i-- > 0;) {
        if (frame.find(columns[i].id)) continue;
        result.fields.emplace(result.fields.begin(), columns[i]);
        for (Frame::Rows& rows : result.batches)
            rows.chunks.insert(rows.chunks.begin(), repeated(columns[i], cells[i], rows.count));
    }
    return result;
}

void load_job(Loaded& loaded, const std::vector<std::shared_ptr<FrameSink>>& sinks, const ExportOptions& options) {
    Frames of_parts;
    for (std::size_t i = 0; i < sinks.size(); ++i) {
        const ProfileResult& profile = loaded.result.profiles[i];
        const LoadedPart& part = loaded.parts.emplace_back(LoadedPart{
            profile.output.filename(), sinks[i]->rank(), profile.succeeded() ? sinks[i]->take_frames() : Frames{}});
        for (const auto& [name, frame] : part.frames)
            of_parts.try_emplace(name, Frame{name, frame.help}).first->second.append(with_origin(frame, part));
    }
    loaded.frames = merged_frames(options.output, options.run);
    loaded.frames.merge(of_parts);
}

}  // namespace

Loaded load(ExportOptions options) {
    ProfileSearch search{options.run.callbacks};
    return with_public_errors(search, [&] {
        const ScratchFolder scratch;
        options.output = scratch.path() / "summaries";
        options.formats = {"summary"};
        const bool has_torch_tables = std::exchange(options.torch, false);
        std::vector<PlannedExport> plans = plan_exports(options, search);
        for (const std::string& note : search.notes) {
            if (options.run.callbacks.on_note) options.run.callbacks.on_note(note);
        }
        std::vector<std::shared_ptr<FrameSink>> sinks;
        sinks.reserve(plans.size());
        for (PlannedExport& planned : plans) sinks.push_back(add_frame_sink(planned.config, has_torch_tables));

        Loaded loaded;
        if (plans.size() > 1) {
            loaded.result = export_job(plans, options, search);
            if (loaded.result.succeeded()) load_job(loaded, sinks, options);
            return loaded;
        }
        core::Outputs outputs{{}, {}};
        Report report = run_to_end(plans.front().config, outputs, options.run.threads, options.run.callbacks);
        search.show(report);
        loaded.result = {{result_of(plans.front(), report)}, report};
        if (report.succeeded()) loaded.frames = sinks.front()->take_frames();
        return loaded;
    });
}

}  // namespace npupipe::api
