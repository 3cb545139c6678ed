// A run of a communication operator, as communication.json or analysis.db lists it.
#pragma once

#include "record/table_records.hpp"

namespace npupipe::actors {

/// It stands in where the profile's tasks have no usable times, or do not include the transfers.
struct ListedRun {
    static constexpr core::Kind kind = listed_run_kind;

    /// What the run moved over one kind of link.
    struct Traffic {
        Name link;
        std::int64_t bytes;
        std::int64_t ns;
    };

    Stamp at;
    Name name;  ///< of the operator, such as "hcom_allReduce_"
    Name group;
    std::uint32_t step;  ///< or NPUPIPE_NONE
    bool is_p2p;
    std::int64_t time_ns;
    Few<Traffic, 4> traffic;
};

}  // namespace npupipe::actors
