// The description of a pipeline: read from YAML, built in code, or both.
#pragma once

#include <npupipe/errors.hpp>
#include <npupipe/feed.hpp>
#include <npupipe/sink.hpp>
#include <npupipe/types.hpp>

#include <chrono>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace npupipe {

/// An option and its value, such as `{"dir", "out"}` or `{"buffer.batches", 16}`. The value is checked as it would be
/// in a pipeline file, but taken literally: `${VAR}` is not expanded.
class NPUPIPE_EXPORT Setting {
public:
    /// Takes text or a path.
    template <std::convertible_to<std::filesystem::path> Text>
    Setting(std::string name, const Text& text) : Setting{std::move(name), {std::filesystem::path{text}}, false} {}
    template <std::integral Integer>
    Setting(std::string name, Integer number) : Setting{std::move(name), std::to_string(number)} {}
    Setting(std::string name, bool flag) : Setting{std::move(name), flag ? "true" : "false"} {}
    Setting(std::string name, double number);
    Setting(std::string name, std::chrono::nanoseconds duration);
    Setting(std::string name, std::vector<std::string> list) : Setting{std::move(name), std::move(list), true} {}

private:
    friend class Config;
    Setting(std::string name, std::vector<std::string> texts, bool is_list)
        : name_{std::move(name)}, texts_{std::move(texts)}, is_list_{is_list} {}

    std::string name_;
    std::vector<std::string> texts_;
    bool is_list_;
};

using Settings = std::vector<Setting>;

/// The names of the components that a component reads.
using Inputs = std::vector<std::string>;

/// A value: copy it freely, and make any number of pipelines from it. Nothing is checked while it is built, so that
/// `validate` or the Pipeline can report every problem at once. Relative paths start from the working directory.
class NPUPIPE_EXPORT Config {
public:
    Config();
    Config(const Config& other);
    Config& operator=(const Config& other);
    ~Config();

    /// These two expand `${VAR}` now. They throw ConfigError if there is no YAML to read.
    static Config from_file(const std::filesystem::path& file);
    /// `name` stands for the text in messages.
    static Config from_yaml(std::string_view text, const std::string& name = "<yaml>");

    /// A shared object, or a folder of them. The bundled sinks need none.
    Config& add_plugin(const std::filesystem::path& path);

    Config& add_source(const std::string& name, const std::string& type, const Settings& settings = {});
    Config& add_transform(const std::string& name, const std::string& type, const Inputs& inputs,
                          const Settings& settings = {});
    Config& add_sink(const std::string& name, const std::string& type, const Inputs& inputs,
                     const Settings& settings = {});

    /// A source of both host and device records, which decodes what is pushed into the feed. The feed may be destroyed
    /// first. Only one pipeline can be made with it.
    Config& add_source(const std::string& name, CaptureFeed& feed);

    /// Feeds this very object, in every pipeline that is made from the configuration. Its only settings are `buffer.*`.
    /// Throws std::invalid_argument if it is null.
    Config& add_sink(const std::string& name, std::shared_ptr<Sink> sink, const Inputs& inputs,
                     const Settings& settings = {});
    /// A sink that only has Sink::on_tasks, or only Sink::on_spans. The callback's parameter cannot be `auto`.
    Config& add_sink(const std::string& name, std::function<void(Batch<Task>)> on_tasks, const Inputs& inputs,
                     const Settings& settings = {});
    Config& add_sink(const std::string& name, std::function<void(Batch<Span>)> on_spans, const Inputs& inputs,
                     const Settings& settings = {});

    /// Adds the transforms that turn the raw records of these sources into timed tasks with their metrics. They are
    /// called "tasks", "timed" and "ops". Read from "ops". `pmu` holds options of `pmu_decode`.
    Config& add_decoding(const Inputs& sources, const Settings& pmu = {});

    /// The run writes its final Report to this file, as JSON. A pipeline file cannot say this.
    Config& add_stats_file(const std::filesystem::path& file);
    /// Lets the run overwrite files that the manifest of its output folder does not list.
    /// A pipeline file cannot say this.
    Config& set_force(bool force);

    /// Everything that is wrong; nothing if it is valid. Loads plugins and reads scenario files, but opens no input.
    std::vector<Problem> validate() const;

    /// A pipeline file that gives the same pipeline. Throws ConfigError if it is not valid, or holds a feed or
    /// a sink object.
    std::string to_yaml() const;
    /// The graph, for Graphviz. Throws ConfigError if it is not valid.
    std::string to_dot() const;

    /// The types that it may use: sources, transforms, then sinks. Throws ConfigError if a plugin does not load.
    std::vector<TypeInfo> types() const;
    /// One of them. Throws ConfigError if there is none of this name.
    TypeInfo type(const std::string& name) const;

private:
    friend class Pipeline;
    friend struct ConfigAccess;
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace npupipe
