// All that the merge finds, and its tables.
#pragma once

#include <functional>

#include "ranks/arrivals.hpp"
#include "ranks/links.hpp"
#include "ranks/verdicts.hpp"
#include "table/table_builder.hpp"

namespace npupipe::actors::ranks {

struct Merged {
    /// There must be a rank.
    Merged(std::vector<Rank> ranks, std::int64_t least_size);

    Cluster cluster;
    std::vector<Arrival> arrivals;
    std::vector<Explanation> explanations;
    std::vector<Link> links;
};

/// Gives each table to `send`, a long one in pieces.
void send_tables(const Merged& merged, core::Names& names, const std::function<void(core::TableBuilder&)>& send);

core::TableBuilder list_findings(const Merged& merged, core::Names& names);

/// Such as "3, 8-11 and 2 more".
std::string spell_numbers(const std::vector<std::int64_t>& rising);

}  // namespace npupipe::actors::ranks
