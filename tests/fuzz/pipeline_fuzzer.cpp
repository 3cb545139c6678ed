// Fuzzes pipeline and scenario files. One that is valid must print as a file that is valid and prints the same.
#include <cstdlib>

#include "builtin.hpp"
#include "config/planner.hpp"
#include "config/printing.hpp"

namespace npupipe::test {
namespace {

constexpr Option dir{"dir", required<std::string_view>, "A folder"};
constexpr Option top{"top", 10, "A count"};

/// The sinks are declarations only, and no plugin is ever loaded.
core::Catalog make_catalog() {
    std::vector<core::ComponentType> types = actors::builtin_types();
    constexpr core::Flows timed = core::timed_records | core::tables;
    types.push_back({.name = "csv", .role = core::Role::sink, .options = {dir.raw()}, .accepts = timed});
    types.push_back({.name = "console", .role = core::Role::sink, .options = {top.raw()}, .accepts = timed});
    return {std::move(types), {}};
}

void check(const std::string& pipeline, const core::Environment& environment) {
    static const core::Catalog catalog = make_catalog();
    core::Spec spec;
    try {
        spec = core::read_spec(pipeline, "fuzzer", environment);
        spec.plugins.clear();
        core::to_dot(core::make_plan(spec, catalog, environment));
    } catch (const ConfigError& error) {
        if (error.problems().empty()) std::abort();
        return;
    }
    const std::string printed = core::to_yaml(spec);
    const core::Spec again = core::read_spec(printed, "printed", environment);
    core::make_plan(again, catalog, environment);
    if (core::to_yaml(again) != printed) std::abort();
}

}  // namespace
}  // namespace npupipe::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
    std::string text{input, input + size};
    const npupipe::core::Environment environment{
        .variable = [](const std::string& name) { return name.size() % 2 == 1 ? std::optional{name} : std::nullopt; },
        .read_file = [&](const std::string& /*path*/) { return text; },
    };
    npupipe::test::check(text, environment);
    npupipe::test::check("sources: {npu: {type: device_sim, scenario: input, save: out}}", environment);
    return 0;
}
