// A pipeline that has passed validation, as the engine takes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/component_type.hpp"

namespace npupipe::core {

/// An npupipe_value that owns its text.
struct OptionValue {
    std::int64_t integer = 0;
    double real = 0;
    std::string text;
};

/// The bound on each of a component's inputs.
struct Buffer {
    std::size_t batches = 4;
    bool drops_when_full = false;
};

struct PlannedComponent {
    std::string name;
    std::shared_ptr<const ComponentType> type;  ///< keeps its plugin loaded
    std::vector<OptionValue> values;            ///< one for each of the type's options
    std::vector<std::size_t> inputs;            ///< positions in the plan, all before this component's own
    Buffer buffer;

    /// Calls `use` with the options, and returns its result.
    template <class Use>
    auto with_options(Use&& use) const {
        std::vector<npupipe_value> raw;
        raw.reserve(values.size());
        for (const OptionValue& value : values) raw.push_back({value.integer, value.real, value.text.c_str()});
        return use(Options{type->options, raw.data()});
    }
};

/// Sources first and sinks last, so that a bad input is found before any output is created.
using Plan = std::vector<PlannedComponent>;

}  // namespace npupipe::core
