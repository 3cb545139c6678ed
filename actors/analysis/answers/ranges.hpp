// The kernels that were launched in each marked range and host scope.
#pragma once

#include <deque>
#include <string>

#include "answers/launch_log.hpp"
#include "answers/task_order.hpp"
#include "ledger/account.hpp"
#include "record/table_records.hpp"
#include "table/table_builder.hpp"

namespace npupipe::actors {

/// Nothing says when the last kernel of a range has run. So a range waits for as long as there is room, or for a flush.
class Ranges {
public:
    static constexpr std::size_t max_waiting = 1 << 16;

    Ranges(core::Names& names, core::Account& account);

    /// Until then no kernel can come, and no range is listed.
    void expect_kernels() { expects_kernels_ = true; }

    void add(const TxMessage& message);
    void add_scopes(std::span<const npupipe_span> spans);
    void add(const TaskFacts& kernel);

    /// Reports every range so far.
    void flush();
    void write(core::Batch& tables, bool is_last);

private:
    struct Range {
        std::int64_t start_ns;
        std::int64_t end_ns;
        core::Name name;  ///< null if it has a message instead
        core::Name item;
        std::uint32_t thread;
        std::string message;
    };

    void add(Range range);
    void report_first();

    core::Account& account_;
    std::array<core::Name, 2> ignored_levels_;
    bool expects_kernels_ = false;
    LaunchLog log_;
    std::deque<Range> waiting_;
    std::int64_t reported_ = 0;
    std::int64_t reported_from_ns_ = INT64_MAX;
    std::int64_t reported_until_ns_ = 0;
    core::TableBuilder ranges_;
    core::TableBuilder kernels_;
};

}  // namespace npupipe::actors
