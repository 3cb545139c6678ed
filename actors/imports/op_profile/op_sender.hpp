// Sends the output of `msprof op` on as a profile: a task for each launch, and a table with a row for each block.
#pragma once

#include <optional>

#include "engine/outlet.hpp"
#include "op_profile/op_tables.hpp"
#include "staging/name_cache.hpp"
#include "table/table_builder.hpp"

namespace npupipe::imports {

inline constexpr auto kernel_blocks_table = declare_table(
    "kernel_blocks", "A row for each block and core that `msprof op` measured. All its metrics follow these columns.",
    column::device, column::text("name", "Name", "The kernel's name"),
    column::integer("launch", "Launch", "Which of the measured launches, from 0"),
    column::integer("block", "Block", "The block's number"),
    column::text("core", "Core", "Which of the block's cores, such as cube0 or vector1"),
    column::duration("time_ns", "Time(us)", "How long the block ran on that core"),
    column::real("above_mean_percent", "Above Mean(%)", "By how much that exceeds the mean of its kind of core")
        .in("%"),
    column::integer("frequency_mhz", "Current Freq(MHz)", "The cores' frequency").in("MHz"),
    column::integer("rated_frequency_mhz", "Rated Freq(MHz)", "The frequency that the cores should have").in("MHz"));

class OpSender {
public:
    /// Throws as OpTables does.
    OpSender(std::filesystem::path folder, const std::vector<OpFiles>& files, core::Outlet& outlet);

    /// Sends one launch. Returns whether more are left.
    bool send();

private:
    void send_profile();
    void send_task(const OpLaunch& launch, const std::vector<OpBlock>& blocks);
    void send_blocks(const OpLaunch& launch, const std::vector<OpBlock>& blocks);
    void send(core::BatchRef batch);

    std::filesystem::path folder_;
    core::Outlet& outlet_;
    NameCache names_;
    OpTables tables_;
    std::vector<npupipe_metric> task_metrics_;
    std::optional<core::TableBuilder> blocks_;
    std::size_t next_ = 0;
    std::int64_t made_up_ns_ = 0;
};

}  // namespace npupipe::imports
