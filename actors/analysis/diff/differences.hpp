// Finds what makes a comparison of two runs unfair, apart from their lengths.
#pragma once

#include <array>
#include <string_view>

#include "diff/run.hpp"

namespace npupipe::actors::comparing {

/// The words of --allow.
inline constexpr std::array<std::string_view, 6> allowances{"chip", "devices", "filter", "lost", "missing", "work"};

struct Difference {
    std::string text;
    std::string_view allowance;  ///< that lets the gate pass. If it is empty, the difference is only a warning
};

std::vector<Difference> differences_between(const Run& before, const Run& after);

/// A sentence, if the kernels or their shapes show that the runs did different work.
std::optional<std::string> on_other_work(const Comparison& comparison, const Units& before, const Units& after);

}  // namespace npupipe::actors::comparing
