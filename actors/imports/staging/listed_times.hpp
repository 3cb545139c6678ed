// How a communication operator spent its time, as the vendor lists it.
#pragma once

#include "record/listed_run.hpp"
#include "spill/blob_store.hpp"

namespace npupipe::imports {

struct ListedTimes {
    actors::Stamp at;
    actors::ListedRun run;
    Blob name;  ///< of this run
    std::int64_t transit_ns;
    std::int64_t wait_ns;
    std::int64_t synchronization_ns;
};

}  // namespace npupipe::imports
