// All that the merge finds, and its tables.
#pragma once

#include <deque>
#include <filesystem>
#include <functional>

#include "ranks/judged_job.hpp"
#include "table/table_builder.hpp"

namespace npupipe::actors::ranks {

struct Merged {
    /// There must be a rank. `least_size` is 0, or how many ranks a job has at least if its profiles do not say.
    Merged(std::vector<Rank> ranks, std::int64_t least_size);

    /// Whether there is nothing but unrelated runs.
    bool has_only_runs() const;
    /// The summaries that are of no job of several ranks, in order of time.
    std::vector<std::filesystem::path> lone_summaries() const;

    std::deque<JudgedJob> jobs;  ///< in order of time
};

using SendTable = std::function<void(core::TableBuilder&)>;

/// Gives each table to `send`, a long one in pieces. The folders of the ranks are named from `base`.
void send_tables(const Merged& merged, const std::filesystem::path& base, core::Names& names, const SendTable& send);

}  // namespace npupipe::actors::ranks
