// Reads a device's L2 cache counters. They have no times, so they are paced by the ends of their tasks.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <vector>

#include "capture/byte_source.hpp"
#include "decode/records.hpp"
#include "ledger/account.hpp"
#include "support/fifo.hpp"

namespace npupipe::actors {

class L2Log {
public:
    /// How many records are searched for a task's.
    static constexpr std::size_t reach = 4096;

    L2Log(std::unique_ptr<ByteSource> source, bool is_soc_pmu, std::uint32_t device, core::Account& account)
        : source_{std::move(source)}, is_soc_pmu_{is_soc_pmu}, device_{device}, account_{account} {}

    /// Appends the task's record, if it has one, and all before it.
    void on_task_end(wire::TaskKey key, std::int64_t end_ns, core::Batch& batch);

    /// For the end of the capture: whether records are left, and some of them.
    bool has_rest();
    void take_rest(core::Batch& batch);

private:
    using Counts = boost::unordered_flat_map<std::uint64_t, std::uint32_t>;  ///< by key

    void read_ahead();
    void decode(const std::byte* record);
    L2Counters take_first();

    std::unique_ptr<ByteSource> source_;
    bool is_soc_pmu_;
    std::uint32_t device_;
    core::Account& account_;
    std::vector<std::byte> uncut_;
    bool has_ended_ = false;
    bool has_other_units_ = false;
    Fifo<L2Counters> ahead_;
    Counts ahead_keys_;
    Counts early_keys_;  ///< of records that have gone out before their task ended
    std::int64_t now_ns_ = 0;
};

}  // namespace npupipe::actors
