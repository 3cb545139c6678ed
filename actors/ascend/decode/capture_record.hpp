// Makes and reads the record that opens a run.
#pragma once

#include <memory>

#include "decode/records.hpp"
#include "engine/outlet.hpp"

namespace npupipe::actors {

void set_events(const wire::Chip& chip, const PmuSetup& setup, CaptureRecord& record);
void emit_capture(const std::shared_ptr<const CaptureInfo>& info, core::Outlet& outlet);

/// For a transform that works on one capture: remembers it, and throws if it has been given another.
void adopt_capture(core::Batch& batch, std::shared_ptr<const CaptureInfo>& known);

}  // namespace npupipe::actors
