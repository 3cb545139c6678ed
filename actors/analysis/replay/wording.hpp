// Puts predictions into words.
#pragma once

#include <span>
#include <string>

#include "answers/findings.hpp"
#include "replay/forecast.hpp"

namespace npupipe::actors::replay {

/// The forecasts of each device, for the kinds of step with the most time first. `what_if` leaves them for `findings`.
struct Forecasts {
    std::map<std::uint32_t, std::vector<Forecast>> devices;
};

/// Such as "Replay the step as a graph".
std::string title_of(const Prediction& prediction, const Forecast& forecast);
/// One sentence.
std::string assumption_of(const Prediction& prediction, const Forecast& forecast);

/// One for each change that gains at least 1% of a step, and one for each that the user asked about.
std::vector<Finding> findings_on_changes(std::span<const Forecast> forecasts, AnalysisContext& context);

}  // namespace npupipe::actors::replay
