#include "diff/run_summary.hpp"

#include <fmt/core.h>
#include <npupipe/npupipe.hpp>

#include <boost/json.hpp>
#include <cmath>

#include "export.hpp"
#include "scratch_folder.hpp"
#include "summary/file.hpp"

namespace npupipe::cli {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

using summary::Members;

void add_operator(const Members& row, OperatorFigures& sum) {
    const double count = row.number("count", 1);
    const bool is_first = sum.count == 0;
    const double weight = count / (sum.count += count);
    const auto blend = [&](double& mean, std::string_view key) { mean += weight * (row.number(key) - mean); };
    sum.total += row.number("total_time_ns");
    blend(sum.median, "median_ns");
    blend(sum.median_low, "median_low_ns");
    blend(sum.median_high, "median_high_ns");
    blend(sum.lower_quartile, "p25_ns");
    blend(sum.upper_quartile, "p75_ns");
    if (row.has("cycles")) blend(sum.cycles, "cycles");
    if (is_first && row.has("verdict")) sum.verdict = row.text("verdict");
    for (const auto& member : row.all()) {
        if (member.key().ends_with("_ratio")) blend(sum.pipes[member.key()], member.key());
    }
}

std::string spell_events(const Members& capture) {
    std::string text;
    for (const char* side : {"cube_events", "vector_events"}) {
        for (const json::value& event : capture.array(side)) {
            text += fmt::format("{}{:#x}", text.empty() ? "" : ",", event.is_int64() ? event.get_int64() : 0);
        }
    }
    return text.empty() ? "none" : text;
}

RunSummary summary_of(const Members& top) {
    RunSummary run{.is_complete = Members{top["lost"]}.all().empty(), .is_host_bound = top["host_bound"] == true};
    if (top.has("capture")) {
        const Members capture{top["capture"]};
        run.settings = {{"chip", std::string{capture.text("chip")}},
                        {"profiling level", json::serialize(capture["level"])},
                        {"number of devices", std::to_string(capture.array("devices").size())},
                        {"PMU events", spell_events(capture)}};
    }
    run.settings["filter"] = "none";
    for (const json::value& finding : top.array("findings")) {
        if (Members{finding}["kind"] == "filtered") run.settings["filter"] = "on";
    }
    for (const json::value& device : top.array("device_time")) {
        run.busy += Members{device}.number("busy_ns");
        run.idle += Members{device}.number("idle_ns");
    }
    for (const json::value& row : top.array("operators")) {
        const std::string name{Members{row}.text("name")};
        add_operator(Members{row}, run.operators.try_emplace(name, OperatorFigures{name}).first->second);
    }
    return run;
}

RunSummary read_summary(const fs::path& file) {
    RunSummary run;
    summary::read(file, [&](const Members& top) { run = summary_of(top); });
    return run;
}

/// Says so if the folder has only the tables of a run that failed, or the vendor's.
std::vector<fs::path> captures_in(const fs::path& folder) try {
    return find_captures(folder);
} catch (const StartError&) {
    for (const fs::path& inner : fs::directory_iterator{folder}) {
        if (!fs::exists(inner / "summary.json")) continue;
        throw UsageError{
            fmt::format("{} has its exports in subfolders; give one, such as {}", folder.string(), inner.string())};
    }
    if (!fs::exists(folder / "stats.json") && !fs::exists(folder / "op_summary.csv")) throw;
    throw std::runtime_error(
        fmt::format("{} holds tables but no summary.json; give the capture, or export it again", folder.string()));
}

RunSummary summarize(const fs::path& folder) {
    const std::vector<fs::path> captures = captures_in(folder);
    if (captures.size() > 1) {
        throw UsageError{fmt::format("{} holds {} captures; give one, such as {}", folder.string(), captures.size(),
                                     captures.front().string())};
    }
    const ScratchFolder scratch;
    Config config = decoding({}, captures.front());
    config.add_transform("totals", "summarize", {"ops"})
        .add_sink("summary", "summary", {"ops", "totals"}, {{"dir", scratch.path()}});
    if (run(config, {}) != Status::done) throw std::runtime_error(folder.string() + " could not be read to its end");
    return read_summary(scratch.path() / "summary.json");
}

}  // namespace

RunSummary load_summary(const fs::path& path) {
    const fs::path file = fs::is_directory(path) ? path / "summary.json" : path;
    RunSummary run = file == path || fs::exists(file) ? read_summary(file) : summarize(path);
    run.path = path;
    return run;
}

}  // namespace npupipe::cli
