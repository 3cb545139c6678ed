// Reads what `diff` compares from a summary.json.
#include <fmt/core.h>
#include <npupipe/errors.hpp>

#include <algorithm>
#include <boost/json.hpp>
#include <cmath>

#include "diff/estimate.hpp"
#include "diff/run.hpp"
#include "diff/summary_rows.hpp"
#include "knowledge/operators.hpp"

namespace npupipe::actors::comparing {
namespace {

namespace json = boost::json;

OperatorFigures figures_in(const Members& row) {
    OperatorFigures figures{.name = text_in(row, "name"),
                            .count = row.number("count", 1),
                            .total = row.number("total_time_ns"),
                            .median = row.number("median_ns"),
                            .median_low = row.number("median_low_ns"),
                            .median_high = row.number("median_high_ns"),
                            .lower_quartile = row.number("p25_ns"),
                            .upper_quartile = row.number("p75_ns"),
                            .cycles = number_in(row, "cycles").value_or(0),
                            .verdict = text_in(row, "verdict")};
    for (const auto& member : row.all()) {
        if (member.key().ends_with("_ratio")) figures.pipes[member.key()] = row.number(member.key());
    }
    return figures;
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

void read_capture(const Members& capture, Run& run) {
    auto& settings = run.figures.settings;
    settings["profiling level"] = json::serialize(capture["level"]);
    settings["number of devices"] = std::to_string(capture.array("devices").size());
    settings["PMU events"] = spell_events(capture);
    // An exported profile does not say these, which is not the same as a difference.
    if (!capture.text("chip").empty()) settings["chip"] = capture.text("chip");
    if (capture.has("form")) settings.erase("PMU events");
    if (capture.has("gpu")) settings.erase("profiling level");
    if (capture.has("filter")) settings["filter"] = capture.text("filter");
    run.is_gpu = capture.has("gpu");
    run.start_ns = number_in(capture, "start_ns").value_or(0);
    if (capture.has("rank") && !capture["rank"].is_null()) run.rank = capture.integer("rank");
}

void read_device_time(const Members& top, RunFigures& figures) {
    if (top.has("capture") && lists(Members{top["capture"]}, "unknown", "timeline")) return;
    if (lists(top, "not_analysed", "device_time")) return;
    figures.busy = figures.idle = 0;
    for (const Members& device : rows_of(top, "device_time")) {
        *figures.busy += device.number("busy_ns");
        *figures.idle += device.number("idle_ns");
    }
}

void read_operators(const Members& top, Run& run) {
    if (lists(top, "not_analysed", "operators"))
        throw std::runtime_error("it has no operators, because --analyses left them out");
    for (const json::value& value : top.array("operators")) {
        const Members row{value};
        if (row.has("names")) {
            run.figures.unlisted_time += row.number("total_time_ns");
            continue;
        }
        const std::string name{row.text("name")};
        blend(run.figures.operators[name], figures_in(row));
        if (name.starts_with("hcom") || name.starts_with("nccl") ||
            knowledge_of(name, text_in(row, "op_type")).waits_for_ranks)
            run.waiting_operators.insert(name);
    }
    for (const Members& row : rows_of(top, "operator_shapes"))
        blend(run.shapes[text_in(row, "name")][text_in(row, "input_shapes")], figures_in(row));
}

std::optional<Breakdown> read_units(const Members& top) {
    const auto key_of = [](const Members& row) { return std::pair{text_in(row, "unit"), text_in(row, "kind")}; };
    std::map<std::pair<std::string, std::string>, Units> all;
    for (const Members& row : rows_of(top, "work_units")) {
        const auto squared = [&](std::string_view id) { return std::pow(number_in(row, id).value_or(0), 2); };
        all[key_of(row)].add({.count = row.number("count", 1),
                              .ns = row.number("time_ns"),
                              .busy_variance = squared("busy_noise_ns"),
                              .idle_variance = squared("idle_noise_ns"),
                              .is_inferred = text_in(row, "source") == "inferred",
                              .has_time_between = row.has("between_steps_ns")});
    }
    if (all.empty()) return std::nullopt;
    for (const Members& row : rows_of(top, "work_parts")) {
        const auto units = all.find(key_of(row));
        if (units == all.end()) throw std::runtime_error("a row of 'work_parts' has no row in 'work_units'");
        units->second.parts[{text_in(row, "grouping"), text_in(row, "name"), text_in(row, "input_shapes")}] +=
            {number_in(row, "calls").value_or(0), row.number("time_ns", -0x1p63)};
    }
    Breakdown breakdown;
    for (auto& [key, units] : all) {
        units.kind = key.second;
        (key.first == "run" ? breakdown.run : breakdown.steps.emplace_back()) = std::move(units);
    }
    return breakdown;
}

/// The table modules is of the whole run. With several kinds of step, it does not say how they share it.
void add_modules(const Members& top, const Run& run, Breakdown& breakdown) {
    double all_ns = run.figures.unlisted_time;
    for (const auto& [name, each] : run.figures.operators) all_ns += each.total;
    const std::vector<Members> modules = rows_of(top, "modules");
    const auto add_to = [&](Units& units) {
        double own_ns = 0;
        for (const auto& [key, amount] : units.parts)
            own_ns += key.grouping == grouping::operators || key.grouping == grouping::communication ? amount.ns : 0;
        for (const Members& row : modules)
            units.parts[{grouping::module, text_in(row, "class")}].ns +=
                number_in(row, "self_ns").value_or(0) * own_ns / all_ns;
    };
    if (all_ns <= 0) return;
    add_to(breakdown.run);
    if (breakdown.steps.size() == 1) add_to(breakdown.steps.front());
}

Run run_in(const Members& top) {
    Run run;
    const Members lost{top["lost"]};
    for (const auto& reason : lost.all()) run.lost[reason.key()] = lost.number(reason.key());
    run.figures.is_complete = run.lost.empty();
    if (top.has("host_bound") && top["host_bound"].is_bool()) run.figures.is_host_bound = top["host_bound"].get_bool();
    run.figures.settings["filter"] = "none";
    for (const Members& finding : rows_of(top, "findings")) {
        if (finding["kind"] == "filtered") run.figures.settings["filter"] = "on";
    }
    if (top.has("capture")) read_capture(Members{top["capture"]}, run);
    read_operators(top, run);
    read_device_time(top, run.figures);
    run.has_collectives = !rows_of(top, "communication_groups").empty();
    run.measured = read_units(top);
    if (run.measured) add_modules(top, run, *run.measured);
    run.estimated = estimate_units(top, run);
    for (const Members& row : rows_of(top, "set_apart")) {
        run.set_apart.push_back({text_in(row, "unit") != "run", text_in(row, "what"), text_in(row, "name"),
                                 row.number("count"), row.number("time_ns")});
    }
    for (const Members& row : rows_of(top, "memory_peaks")) {
        MemoryPeak& peak = run.memory[text_in(row, "component")];
        peak = {std::max(peak.allocated_mb, number_in(row, "allocated_mb")),
                std::max(peak.reserved_mb, number_in(row, "reserved_mb"))};
    }
    return run;
}

}  // namespace

Run read_run(const std::filesystem::path& summary_file) try {
    Run run;
    summary::read(summary_file, [&](const Members& top) { run = run_in(top); });
    return run;
} catch (const std::runtime_error& error) {
    throw StartError{error.what()};
}

}  // namespace npupipe::actors::comparing
