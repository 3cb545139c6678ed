// Decodes the host's records that only become rows of tables, such as marks, fusions and allocations.
#pragma once

#include "decode/host_names.hpp"
#include "engine/outlet.hpp"
#include "wire/bytes.hpp"

namespace npupipe::actors {

/// Emits whole records of a host table feed as one batch. `file` is for messages.
void decode_host_table(wire::Feed feed, wire::Bytes records, const std::string& file, const TickClock& clock,
                       HostNames& names, core::Outlet& outlet);

}  // namespace npupipe::actors
