// Feeds a sink from the simulator, for its tests. It works with any test framework. Link npupipe::npupipe.
#pragma once

#include <npupipe/npupipe.hpp>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace npupipe::harness {

/// Options for constructing a sink by hand: `OptionValues{Mine::top, Mine::unit}.set(Mine::top, 3)`.
/// Those that are not set have their defaults. Nothing is checked against bounds or choices.
class OptionValues {
public:
    template <class... T>
    explicit OptionValues(const Option<T>&... options)
        : declared_{options.raw()...}, values_{options.raw()->preset...} {}

    /// Text must outlive this object, as literals do. Throws std::invalid_argument if the option was not listed.
    template <class T>
    OptionValues& set(const Option<T>& option,
                      std::conditional_t<std::is_same_v<T, std::string_view>, const char*, T> value) {
        const auto found = std::find(declared_.begin(), declared_.end(), option.raw());
        if (found == declared_.end()) {
            throw std::invalid_argument("the option '" + std::string{option.raw()->name} + "' was not listed");
        }
        values_[static_cast<std::size_t>(found - declared_.begin())] = Option<T>{"", value, ""}.raw()->preset;
        return *this;
    }

    operator Options() const { return {declared_, values_.data()}; }

private:
    std::vector<const npupipe_option*> declared_;
    std::vector<npupipe_value> values_;
};

namespace detail {

inline Config simulation(const Settings& scenario) {
    Config config;
    config.add_source("npu", "device_sim", scenario)
        .add_decoding({"npu"})
        .add_transform("totals", "summarize", {"ops"});
    return config;
}

inline Report run(const Config& config) {
    Pipeline pipeline{config, 1};
    pipeline.start();
    Report report = pipeline.wait();
    if (!report.errors.empty()) throw Error{report.errors.front()};
    return report;
}

}  // namespace detail

/// Runs the standard pipeline into a sink, to its end: the capture, tasks with their metrics, spans, losses and tables.
/// `scenario` holds options of `device_sim`, such as `{{"tasks", 500}, {"chip", "310B"}}`.
/// Throws Error if anything fails, the sink included.
inline Report feed(Sink& sink, const Settings& scenario = {}) {
    const std::shared_ptr<Sink> borrowed{&sink, [](Sink* /*sink*/) {}};
    return detail::run(detail::simulation(scenario).add_sink("sink", borrowed, {"ops", "totals"}));
}

/// As `feed`, for a sink that is built as a plugin: loads it, checks `settings` against its options, and goes through
/// the C ABI.
inline Report feed_plugin(const std::filesystem::path& file, const std::string& type, const Settings& settings = {},
                          const Settings& scenario = {}) {
    return detail::run(
        detail::simulation(scenario).add_plugin(file).add_sink("sink", type, {"ops", "totals"}, settings));
}

}  // namespace npupipe::harness
