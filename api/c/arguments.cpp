#include "c/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <sstream>

namespace npupipe::api {
namespace {

constexpr unsigned most_threads = 1024;
constexpr unsigned most_mib = 1U << 24U;

std::string with_dashes(std::string option) {
    std::replace(option.begin(), option.end(), '_', '-');
    return option;
}

template <class Number>
std::optional<Number> number_in(const std::string& text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional{number} : std::nullopt;
}

}  // namespace

Arguments::Arguments(std::string command, const std::vector<std::string>& arguments) : command_{std::move(command)} {
    for (const std::string& argument : arguments) {
        const std::size_t equals = argument.find('=');
        if (equals == std::string::npos) throw UsageError{fmt::format("'{}' is not NAME=VALUE", argument)};
        const std::string name = argument.substr(0, equals);
        if (equals + 1 == argument.size())
            throw UsageError{fmt::format("{}{} is empty", name == "input" ? "an " : "--", name)};
        values_[name].push_back(argument.substr(equals + 1));
    }
}

ExportOptions Arguments::of_load() {
    ExportOptions options = reading();
    options.run.threads = number("threads", 0, 1, most_threads);
    refuse_the_rest();
    return options;
}

ExportOptions Arguments::of_export() {
    ExportOptions options = reading();
    options.output = required("output");
    if (values_.contains("format")) options.formats = list("format");
    for (const std::string& plugin : all("plugin")) options.plugins.emplace_back(plugin);
    options.run = writing();
    refuse_the_rest();
    return options;
}

AnalyseOptions Arguments::of_analyse() {
    AnalyseOptions options{.folders = inputs(), .types = list("types")};
    options.memory_mib = number("memory-mib", options.memory_mib, ExportOptions::mib_of_profile, most_mib);
    options.run = writing();
    refuse_the_rest();
    return options;
}

MergeOptions Arguments::of_merge() {
    MergeOptions options{.inputs = inputs(),
                         .output = required("output"),
                         .ranks = number("ranks", 0, 0, INT32_MAX),
                         .trace = one("trace").value_or(""),
                         .steps = one("steps").value_or(""),
                         .collect = flag("collect"),
                         .run = writing()};
    refuse_the_rest();
    return options;
}

DiffOptions Arguments::of_diff() {
    const std::vector<std::filesystem::path> runs = inputs();
    if (runs.size() != 2) throw UsageError{"diff takes two inputs: the run before, and the run after"};
    DiffOptions options{.before = runs[0], .after = runs[1], .pairs = all("pair")};
    if (const std::optional<std::string> percent = one("fail-over")) {
        options.fail_over = number_in<double>(*percent);
        if (!options.fail_over) throw UsageError{fmt::format("--fail-over: '{}' is not a number", *percent)};
    }
    options.unit = one("unit").value_or("");
    options.allowed = list("allow");
    options.output = one("output").value_or("");
    options.force = flag("force");
    refuse_the_rest();
    return options;
}

std::vector<std::string> Arguments::all(const std::string& name) {
    auto found = values_.extract(name);
    return found ? std::move(found.mapped()) : std::vector<std::string>{};
}

std::vector<std::string> Arguments::list(const std::string& name) {
    std::vector<std::string> items;
    for (const std::string& value : all(name)) {
        std::istringstream stream{value};
        for (std::string item; std::getline(stream, item, ',');) items.push_back(item);
    }
    return items;
}

std::optional<std::string> Arguments::one(const std::string& name) {
    const std::vector<std::string> values = all(name);
    if (values.size() > 1) throw UsageError{fmt::format("--{} is given more than once", name)};
    return values.empty() ? std::nullopt : std::optional{values.front()};
}

std::string Arguments::required(const std::string& name) {
    std::optional<std::string> value = one(name);
    if (!value) throw UsageError{fmt::format("--{} is required", name)};
    return *std::move(value);
}

bool Arguments::flag(const std::string& name) {
    const std::string value = one(name).value_or("false");
    if (value != "true" && value != "false")
        throw UsageError{fmt::format("--{}: '{}' is neither true nor false", name, value)};
    return value == "true";
}

unsigned Arguments::number(const std::string& name, unsigned preset, unsigned least, unsigned most) {
    const std::optional<std::string> text = one(name);
    if (!text) return preset;
    const std::optional<unsigned> value = number_in<unsigned>(*text);
    if (!value || *value < least || *value > most)
        throw UsageError{fmt::format("--{}: '{}' is not a whole number from {} to {}", name, *text, least, most)};
    return *value;
}

std::vector<std::filesystem::path> Arguments::inputs() {
    const std::vector<std::string> texts = all("input");
    if (texts.empty()) throw UsageError{command_ + " needs an input"};
    return {texts.begin(), texts.end()};
}

ExportOptions Arguments::reading() {
    ExportOptions options{
        .inputs = inputs(), .analyses = list("analyses"), .pmu = one("pmu").value_or(""), .torch = flag("torch")};
    for (const char* name : {"steps", "from", "until", "devices", "streams", "names"}) {
        if (const std::optional<std::string> value = one(name)) options.filter[name] = *value;
    }
    if (flag("drop")) options.filter["matches"] = "drop";
    for (const char* name : {"arch", "topology", "cube_cores"}) {
        if (const std::optional<std::string> value = one(with_dashes(name))) options.cores[name] = *value;
    }
    for (const char* name : {"chip", "peak_tflops", "peak_gb_per_s", "labels", "what_if"}) {
        std::vector<std::string> values = all(with_dashes(name));
        if (!values.empty()) options.summarize[name] = std::move(values);
    }
    options.memory_mib = number("memory-mib", options.memory_mib, ExportOptions::mib_of_profile, most_mib);
    return options;
}

RunOptions Arguments::writing() { return {.threads = number("threads", 0, 1, most_threads), .force = flag("force")}; }

void Arguments::refuse_the_rest() const {
    if (!values_.empty()) throw UsageError{fmt::format("{} has no option '{}'", command_, values_.begin()->first)};
}

std::string with_flag_name(Problem problem, const std::vector<std::string>& arguments) {
    if (!problem.file.empty()) return problem.to_string();
    // The path of an option is like "transforms.filter.steps".
    if (std::count(problem.path.begin(), problem.path.end(), '.') > 1)
        return fmt::format("--{}: {}", with_dashes(problem.path.substr(problem.path.rfind('.') + 1)), problem.message);
    // A check of a whole component begins with the option that it blames.
    const std::string blamed = with_dashes(problem.message.substr(0, problem.message.find_first_of(" :")));
    const auto is_blamed = [&](const std::string& argument) { return argument.starts_with(blamed + '='); };
    if (std::any_of(arguments.begin(), arguments.end(), is_blamed))
        problem.message.replace(0, blamed.size(), "--" + blamed);
    return problem.message;
}

}  // namespace npupipe::api
