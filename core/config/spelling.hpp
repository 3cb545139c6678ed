// Finds what a misspelt word was meant to be.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace npupipe::core {

/// The valid word that is fewest edits away, if it is close enough to be what was meant.
std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& valid);

/// The end of a message about an unknown word: "; did you mean 'x'?", or else the first of the valid ones.
std::string suggestion(std::string_view word, const std::vector<std::string>& valid);

}  // namespace npupipe::core
