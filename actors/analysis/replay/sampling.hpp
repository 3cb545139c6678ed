// Chooses the steps that stand for each kind, and has them replayed.
#pragma once

#include <vector>

#include "model/results.hpp"
#include "replay/forecast.hpp"
#include "replay/recorder.hpp"

namespace npupipe::actors::replay {

/// Of one device.
struct RecordedRun {
    const TaskRecorder& tasks;
    const CallRecorder& calls;
    const DeviceModel* model;  ///< may be null
    bool lists_calls;
    bool lists_waits;
};

/// One for each of the largest kinds of step that were recorded, or else one for the whole run.
std::vector<Forecast> forecasts_of(const RecordedRun& run, const Questions& questions,
                                   const std::vector<core::Name>& subjects);

}  // namespace npupipe::actors::replay
