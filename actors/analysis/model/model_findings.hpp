// Puts a device's steps, its slow steps and its changes of layout into words.
#pragma once

#include "model/block_sums.hpp"
#include "model/step_kinds.hpp"
#include "model/step_sums.hpp"

namespace npupipe::actors {

void hand_in_model_findings(AnalysisContext& context, std::uint32_t device, const StepSums& steps,
                            const std::vector<KindFigures>& kinds, const BlockSums& blocks);

}  // namespace npupipe::actors
