#include <fmt/format.h>

#include <stdexcept>
#include <system_error>

#include "catalog.hpp"
#include "config/planner.hpp"
#include "config/printing.hpp"
#include "config/values.hpp"
#include "config_state.hpp"
#include "plugin/sink_component.hpp"

namespace npupipe {
namespace {

struct TaskCallback final : Sink {
    void on_tasks(Batch<Task> tasks) override { call(tasks); }
    std::function<void(Batch<Task>)> call;
};

struct SpanCallback final : Sink {
    void on_spans(Batch<Span> spans) override { call(spans); }
    std::function<void(Batch<Span>)> call;
};

template <class Callback>
std::shared_ptr<const core::ComponentType> callback_type(const std::string& name, decltype(Callback::call) call) {
    if (!call) throw std::invalid_argument(fmt::format("the callback of the sink '{}' is empty", name));
    const auto sink = std::make_shared<Callback>();
    sink->call = std::move(call);
    return core::sink_component("callback", sink, detail::wanted_kinds<Callback>());
}

std::vector<core::Element> text_elements(const std::vector<std::string>& texts) {
    std::vector<core::Element> elements;
    elements.reserve(texts.size());
    for (const std::string& text : texts) elements.push_back(core::text_element(text));
    return elements;
}

}  // namespace

Setting::Setting(std::string name, double number) : Setting{std::move(name), fmt::to_string(number)} {}

Setting::Setting(std::string name, std::chrono::nanoseconds duration)
    : Setting{std::move(name), core::format_duration(duration.count())} {}

core::ComponentSpec& Config::State::add(core::Role role, const std::string& name, const std::string& type,
                                        const Inputs& inputs, const Settings& settings) {
    core::ComponentSpec component{
        .role = role, .name = name, .type = core::text_element(type), .inputs = text_elements(inputs)};
    for (const Setting& setting : settings) {
        core::Element list{.shape = core::Element::Shape::list, .children = text_elements(setting.texts_)};
        component.options.emplace_back(setting.is_list_ ? list : list.children.front()).key = setting.name_;
    }
    return spec.components.emplace_back(std::move(component));
}

core::Plan Config::State::plan() const {
    return core::make_plan(spec, api::standard_catalog(), core::process_environment());
}

core::Catalog Config::State::catalog() const {
    core::Catalog result = api::standard_catalog();
    core::Problems problems;
    result.add_plugins(spec.plugins, problems);
    problems.raise();
    return result;
}

Config::Config() : state_{std::make_unique<State>()} {}
Config::Config(const Config& other) : state_{std::make_unique<State>(*other.state_)} {}
Config::~Config() = default;

Config& Config::operator=(const Config& other) {
    if (this != &other) *state_ = *other.state_;
    return *this;
}

Config Config::from_file(const std::filesystem::path& file) {
    try {
        return from_yaml(core::process_environment().read_file(file), file);
    } catch (const std::system_error& error) {
        core::refuse({}, fmt::format("cannot read the pipeline file {}: {}", file.string(), error.code().message()));
    }
}

Config Config::from_yaml(std::string_view text, const std::string& name) {
    Config config;
    config.state_->spec = core::read_spec(text, name, core::process_environment());
    return config;
}

Config& Config::add_plugin(const std::filesystem::path& path) {
    state_->spec.plugins.push_back(core::text_element(path));
    return *this;
}

Config& Config::add_source(const std::string& name, const std::string& type, const Settings& settings) {
    state_->add(core::Role::source, name, type, {}, settings);
    return *this;
}

Config& Config::add_transform(const std::string& name, const std::string& type, const Inputs& inputs,
                              const Settings& settings) {
    state_->add(core::Role::transform, name, type, inputs, settings);
    return *this;
}

Config& Config::add_sink(const std::string& name, const std::string& type, const Inputs& inputs,
                         const Settings& settings) {
    state_->add(core::Role::sink, name, type, inputs, settings);
    return *this;
}

Config& Config::add_sink(const std::string& name, std::shared_ptr<Sink> sink, const Inputs& inputs,
                         const Settings& settings) {
    if (!sink) throw std::invalid_argument(fmt::format("the sink '{}' is null", name));
    const auto type = core::sink_component("object", std::move(sink));
    state_->add(core::Role::sink, name, type->name, inputs, settings).own_type = type;
    return *this;
}

Config& Config::add_sink(const std::string& name, std::function<void(Batch<Task>)> on_tasks, const Inputs& inputs,
                         const Settings& settings) {
    const auto type = callback_type<TaskCallback>(name, std::move(on_tasks));
    state_->add(core::Role::sink, name, type->name, inputs, settings).own_type = type;
    return *this;
}

Config& Config::add_sink(const std::string& name, std::function<void(Batch<Span>)> on_spans, const Inputs& inputs,
                         const Settings& settings) {
    const auto type = callback_type<SpanCallback>(name, std::move(on_spans));
    state_->add(core::Role::sink, name, type->name, inputs, settings).own_type = type;
    return *this;
}

Config& Config::add_decoding(const Inputs& sources, const Settings& pmu) {
    return add_transform("tasks", "correlate", sources)
        .add_transform("timed", "clock", {"tasks"})
        .add_transform("ops", "pmu_decode", {"timed"}, pmu);
}

Config& Config::add_stats_file(const std::filesystem::path& file) {
    state_->stats_files.push_back(file);
    return *this;
}

Config& Config::set_force(bool force) {
    state_->force = force;
    return *this;
}

std::vector<Problem> Config::validate() const {
    try {
        state_->plan();
        return {};
    } catch (const ConfigError& error) {
        return error.problems();
    }
}

std::string Config::to_yaml() const {
    state_->plan();
    core::Problems problems;
    for (const core::ComponentSpec& component : state_->spec.components) {
        if (component.own_type) problems.add({}, component.path(), "an object of the program cannot be put in a file");
    }
    problems.raise();
    return core::to_yaml(state_->spec);
}

std::string Config::to_dot() const { return core::to_dot(state_->plan()); }

std::vector<TypeInfo> Config::types() const {
    std::vector<TypeInfo> result;
    for (const core::Catalog::Type& each : state_->catalog().types()) result.push_back(api::describe(*each));
    return result;
}

TypeInfo Config::type(const std::string& name) const {
    const core::Catalog catalog = state_->catalog();
    const core::Catalog::Type found = catalog.find(name);
    if (!found) core::refuse({}, catalog.unknown_type(name, std::nullopt));
    return api::describe(*found);
}

}  // namespace npupipe
