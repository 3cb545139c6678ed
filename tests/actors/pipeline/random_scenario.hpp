// Draws a scenario, and its faults, inside a RapidCheck property.
#pragma once

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <rapidcheck.h>

#include <npupipe/config.hpp>

#include "sim/scenario.hpp"

namespace npupipe::test {

/// A failing case shrinks towards the first values.
template <class Value>
Value one_of(const std::vector<Value>& values) {
    return values[*rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, values.size()))];
}

/// One scenario in three forms: for the model, for `device_sim`, and as a file for `npupipe sim --scenario`.
class RandomScenario {
public:
    sim::Scenario model;
    Settings settings;
    std::string yaml;

    RandomScenario() {
        draw(model.seed, "seed", *rc::gen::noShrink(rc::gen::nonNegative<std::int64_t>()));
        pick(model.tasks, "tasks", {100, 1000, 4000});
        pick(model.chip, "chip", {"910B", "310B", "950", "310P", "910A", "910B"});
        pick(model.level, "level", {1, 0});
        pick(model.devices, "devices", {1, 1, 3});
        pick(model.threads, "threads", {1, 1, 3});
        pick(model.streams, "streams", {1, 2, 4});
        pick(model.layers, "layers", {1, 3, 40});
        pick(model.queue_depth, "queue_depth", {2048, 64});
        pick(model.first_task_id, "first_task_id", {0, 65'300, 65'534});
        pick(model.expanded_ids, "expanded_ids", {true, false});
        pick(model.runtime_spans, "runtime_spans", {false, true});
        pick(model.ffts_plus, "ffts_plus", {false, true});
        pick(model.xpu, "xpu", {false, true});
        pick(model.direct_launches, "direct_launches", {0, 0.2});
        pick(model.failed_launches, "failed_launches", {0, 0.05});
        pick(model.aborts, "aborts", {0, 0.1});
        pick(model.stream_reuse, "stream_reuse", {0, 0.5, 1});
        if (one_of<bool>({false, true})) {
            list(model.graphs.kinds, "graphs.kinds", one_of<Texts>({{"captured"}, {"engine"}, {"captured", "engine"}}));
            pick(model.graphs.kernels, "graphs.kernels", {8, 20, 150});
            pick(model.graphs.replays, "graphs.replays", {1, 3, 10});
        }
        if (one_of<bool>({false, true})) {
            list(model.extras, "extras",
                 {"communication", "steps", "marks", "memory", "l2_cache", "aicpu", "fusion", "torch", "attributes"});
            if (model.chip == "910B") {
                pick(model.collectives, "collectives", {"host", "ai_cpu", "ai_cpu", "vector_cores"});
                pick(model.mc2, "mc2", {false, true});
            }
        }
        pick(model.clock.host_ticks, "clock.host_ticks", {true, false});
        const std::chrono::microseconds offset{one_of<int>({0, 40, -40, 900, -900})};
        draw<std::chrono::nanoseconds>(model.clock.offset, "clock.offset", offset);
        pick(model.faults.split_reads, "faults.split_reads", {false, true});
    }

    void add_faults() {
        const auto channel =
            one_of<std::string>({"soc_log", "task_track", "api", "details", "xpu_run", "ts_track", "pmu", "", "", ""});
        if (!channel.empty()) list(model.faults.channels, "faults.channels", {channel});
        pick(model.faults.drop, "faults.drop", {0, 0.002, 0.03});
        pick(model.faults.duplicate, "faults.duplicate", {0, 0.02});
        pick(model.faults.late, "faults.late", {0, 0.02});
        pick(model.faults.corrupt, "faults.corrupt", {0, 0.002, 0.03});
        pick(model.faults.lost_flips, "faults.lost_flips", {0, 0.5, 1});
        pick(model.faults.no_dictionaries, "faults.no_dictionaries", {false, false, false, false, false, true});
        pick(model.faults.kill_after, "faults.kill_after", {0, 0, 0, 0, 0, model.tasks / 2});
    }

private:
    using Texts = std::vector<std::string>;

    template <class Value>
    void draw(Value& field, const char* name, const Value& value) {
        field = value;
        settings.emplace_back(name, value);
        yaml += fmt::format("{}: {}\n", name, value);
    }

    template <class Value>
    void pick(Value& field, const char* name, const std::vector<Value>& values) {
        draw<Value>(field, name, one_of(values));
    }

    void list(std::string& field, const char* name, const Texts& values) {
        field = fmt::format("{}", fmt::join(values, "|"));
        settings.emplace_back(name, values);
        yaml += fmt::format("{}: [{}]\n", name, fmt::join(values, ", "));
    }
};

}  // namespace npupipe::test
