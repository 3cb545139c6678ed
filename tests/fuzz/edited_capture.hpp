// Fuzzing by edits: the input says how to damage a small simulated capture, so that even a short one reaches the join.
#pragma once

#include <cstddef>
#include <cstdint>

namespace npupipe::test {

enum class Part : std::uint8_t { records, metadata };

/// Edits the files of one part, and runs the result through the decoders, the join and the analyses.
/// Aborts if a component fails, other than by refusing the metadata, or if the ledger does not balance.
void run_edited_capture(Part part, const std::uint8_t* input, std::size_t size);

}  // namespace npupipe::test
