// How a communication operator spent its time, as the vendor lists it.
#pragma once

#include "record/table_records.hpp"
#include "spill/blob_store.hpp"

namespace npupipe::imports {

struct ListedTimes {
    actors::Stamp at;
    Blob name;
    core::Name group;
    std::uint32_t step;  ///< or NPUPIPE_NONE
    bool is_p2p;
    std::int64_t time_ns;
    std::int64_t transit_ns;
    std::int64_t wait_ns;
    std::int64_t synchronization_ns;
};

}  // namespace npupipe::imports
