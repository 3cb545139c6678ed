// Made-up component types, variables, files and plugins, so that configuration is tested without the real ones.
#pragma once

#include <map>
#include <string>
#include <system_error>
#include <vector>

#include "config/planner.hpp"

namespace npupipe::test {

using namespace std::chrono_literals;

inline constexpr Option log_path{"path", required<std::string_view>, "Where to read"};
inline constexpr Option scenario{"scenario", "", ""};
inline constexpr Option save{"save", "", ""};
inline constexpr Option tasks = Option{"tasks", 100, ""}.between(0, 1000);
inline constexpr Option paced{"paced", false, ""};
inline constexpr Option chip = Option{"chip", "910B", ""}.among("910B|310B");
inline constexpr Option drop = Option{"faults.host.drop", 0.0, ""}.between(0, 1);
inline constexpr Option delay{"faults.delay", 1ms, ""};
inline constexpr Option groups = Option{"groups", Choices{"pipe"}, ""}.among("pipe|memory|cache");

inline std::vector<core::ComponentType> made_up_types() {
    using namespace core;
    const auto transform = [](const char* name, Flows accepts, Flows consumes, Flows produces) {
        return ComponentType{.name = name, .accepts = accepts, .consumes = consumes, .produces = produces};
    };
    const auto sink = [](const char* name, Flows consumes) {
        return ComponentType{.name = name, .role = Role::sink, .accepts = timed_records | tables, .consumes = consumes};
    };
    const ComponentType sim{
        .name = "sim",
        .role = Role::source,
        .options = {scenario.raw(), save.raw(), tasks.raw(), paced.raw(), chip.raw(), drop.raw(), delay.raw(),
                    groups.raw()},
        .options_file = "scenario",
        .produces = host_records | device_records,
        .check = [](const Options& given) { return given[tasks] == 0 && !given[paced] ? "endless needs paced" : ""; },
        .useful_unread = [](const Options& given) { return !given[save].empty(); }};
    return {sim,
            {.name = "host_log", .role = Role::source, .options = {log_path.raw()}, .produces = host_records},
            {.name = "timed_log", .role = Role::source, .produces = timed_records},
            transform("correlate", host_records | device_records, host_records | device_records, tick_records),
            transform("clock", tick_records, tick_records, timed_records),
            transform("relay", timed_records | tables, 0, 0),
            transform("summarize", timed_records, timed_records, tables),
            sink("print", timed_records | tables),
            sink("timeline", timed_records)};
}

/// Plans pipelines among made-up surroundings.
struct World {
    std::map<std::string, std::string> variables;
    std::map<std::string, std::string> files;
    /// A plugin defines the sink that its file is named after.
    core::Catalog catalog{made_up_types(), [](const std::filesystem::path& file) {
                              if (file.stem() == "broken") throw std::runtime_error("broken.so has no entry point");
                              core::ComponentType type = made_up_types().back();
                              type.name = file.stem();
                              return std::vector{std::make_shared<const core::ComponentType>(type)};
                          }};

    core::Environment environment() const {
        return {[this](const std::string& name) {
                    return variables.contains(name) ? std::optional{variables.at(name)} : std::nullopt;
                },
                [this](const std::string& name) {
                    if (!files.contains(name)) throw std::system_error(ENOENT, std::generic_category());
                    return files.at(name);
                }};
    }

    core::Spec spec(const std::string& yaml) const { return core::read_spec(yaml, "p.yaml", environment()); }
    core::Plan plan(const std::string& yaml) const { return core::make_plan(spec(yaml), catalog, environment()); }

    /// A line for each problem.
    std::string problems(const std::string& yaml) const {
        try {
            plan(yaml);
            return "";
        } catch (const ConfigError& error) {
            return error.what();
        }
    }
};

/// A pipeline of one simulator. These options start at line 5, column 5.
inline std::string lone_sim(const std::string& options) {
    return "sources:\n  s:\n    type: sim\n    save: out\n    " + options + "\n";
}

template <class T>
T value_of(const core::PlannedComponent& component, const Option<T>& option) {
    return component.with_options([&](const Options& options) { return options[option]; });
}

}  // namespace npupipe::test
