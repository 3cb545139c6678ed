// Puts what a raw capture's chip and counters imply into the chip-neutral form that analyses read.
#pragma once

#include "capture/metadata.hpp"
#include "record/profile.hpp"

namespace npupipe::actors {

PipeCounterSets pipe_counters_of(const wire::Chip& chip, const PmuSetup& setup);
TableRules table_rules_of(const CaptureInfo& capture);

}  // namespace npupipe::actors
