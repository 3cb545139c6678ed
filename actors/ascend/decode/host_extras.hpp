// Decodes the host's records for the lesser tables: marks, fusions, models' names and allocations.
#pragma once

#include "decode/host_names.hpp"
#include "engine/outlet.hpp"
#include "wire/bytes.hpp"

namespace npupipe::actors {

constexpr bool is_host_extra(wire::Feed feed) { return feed >= wire::Feed::tx && feed < wire::Feed::torch_ranges; }

/// Emits whole records of such a feed as one batch. `file` is for messages.
void decode_host_extras(wire::Feed feed, wire::Bytes records, const std::string& file, const TickClock& clock,
                        HostNames& names, core::Outlet& outlet);

}  // namespace npupipe::actors
