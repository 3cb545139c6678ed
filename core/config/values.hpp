// An option's value, from text and back to text.
#pragma once

#include <npupipe/plugin.h>

#include <optional>
#include <string>
#include <vector>

#include "config/element.hpp"
#include "engine/plan.hpp"

namespace npupipe::core {

inline bool is_required(const npupipe_option& option) { return (option.flags & NPUPIPE_OPTION_REQUIRED) != 0; }

/// Reports what is wrong with the value, if it returns none.
std::optional<OptionValue> parse_value(const npupipe_option& option, const Element& element, const std::string& path,
                                       Problems& problems);

/// Whether the option's default, if it has one, lies within its bounds and choices.
bool takes_its_default(const npupipe_option& option);

/// As it is written in a pipeline file, but without quotes.
std::string format_value(const npupipe_option& option, const npupipe_value& value);

/// In the largest unit that divides it, such as "250us".
std::string format_duration(std::int64_t ns);

/// The texts that the option takes; none if it takes any.
std::vector<std::string> choices_of(const npupipe_option& option);

}  // namespace npupipe::core
