#include "diff/run_figures.hpp"

#include <fmt/core.h>
#include <npupipe/errors.hpp>

#include <algorithm>
#include <boost/json.hpp>

#include "summary/file.hpp"

namespace npupipe::actors {
namespace {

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

bool lists(const Members& object, std::string_view key, const char* word) {
    return object.has(key) && std::count(object.array(key).begin(), object.array(key).end(), json::value(word)) > 0;
}

RunFigures summary_of(const Members& top) {
    RunFigures run{.is_complete = Members{top["lost"]}.all().empty()};
    if (top.has("host_bound") && top["host_bound"].is_bool()) run.is_host_bound = top["host_bound"].get_bool();
    if (top.has("capture")) {
        const Members capture{top["capture"]};
        run.settings = {{"chip", std::string{capture.text("chip")}},
                        {"profiling level", json::serialize(capture["level"])},
                        {"number of devices", std::to_string(capture.array("devices").size())},
                        {"PMU events", spell_events(capture)}};
        // An exported profile does not say these, which is not the same as a difference.
        if (capture.text("chip").empty()) run.settings.erase("chip");
        if (capture.has("form")) run.settings.erase("PMU events");
        if (capture.has("gpu")) run.settings.erase("profiling level");
    }
    run.settings["filter"] = "none";
    for (const json::value& finding : top.array("findings")) {
        if (Members{finding}["kind"] == "filtered") run.settings["filter"] = "on";
    }
    if (top.has("capture") && Members{top["capture"]}.has("filter"))
        run.settings["filter"] = Members{top["capture"]}.text("filter");
    if (lists(top, "not_analysed", "operators"))
        throw std::runtime_error("it has no operators, because --analyses left them out");
    const bool has_timeline = !top.has("capture") || !lists(Members{top["capture"]}, "unknown", "timeline");
    if (has_timeline && !lists(top, "not_analysed", "device_time")) run.busy = run.idle = 0;
    for (const json::value& device : top.array("device_time")) {
        if (!run.busy) break;
        run.busy = run.busy.value_or(0) + Members{device}.number("busy_ns");
        run.idle = run.idle.value_or(0) + Members{device}.number("idle_ns");
    }
    for (const json::value& row : top.array("operators")) {
        if (Members{row}.has("names")) {
            run.unlisted_time += Members{row}.number("total_time_ns");
            continue;
        }
        const std::string name{Members{row}.text("name")};
        add_operator(Members{row}, run.operators.try_emplace(name, OperatorFigures{name}).first->second);
    }
    return run;
}

}  // namespace

RunFigures read_figures(const std::filesystem::path& summary_file) try {
    RunFigures run;
    summary::read(summary_file, [&](const Members& top) { run = summary_of(top); });
    return run;
} catch (const std::runtime_error& error) {
    throw StartError{error.what()};
}

}  // namespace npupipe::actors
