// Reads one PMU record.
#pragma once

#include <cstddef>
#include <optional>

#include "decode/records.hpp"
#include "wire/chips.hpp"

namespace npupipe::actors {

/// Fills in all but the device and the frequency. Nothing for a record of neither a task nor a block.
std::optional<Counters> read_counters(const std::byte* record, wire::Family family, wire::IdEncoding encoding);

}  // namespace npupipe::actors
