// Finds the idle time that certain API calls cause, such as compiling and synchronising.
#pragma once

#include <vector>

#include "advice/rules.hpp"
#include "answers/host_calls.hpp"
#include "host/task_order.hpp"
#include "support/memo.hpp"

namespace npupipe::actors {

class CallSigns {
public:
    /// A call in a process with several devices counts only for the kernels that its own thread asked for.
    explicit CallSigns(bool has_one_device);

    void add(std::span<const npupipe_span> calls);
    /// Takes a kernel whose launch was late.
    void add_late(const OrderedTask& kernel);
    void forget_before(std::int64_t time_ns);
    void add_costs_to(RuleCosts& costs) const;

private:
    struct Watched {
        std::size_t rule;
        HostCalls calls;
        std::map<std::pair<std::uint32_t, core::Name>, RuleCosts::Cost> costs;  ///< by device and call
    };

    HostCalls::Share share_of(const Watched& watched, const OrderedTask& kernel) const;

    bool has_one_device_;
    std::vector<Watched> watched_;
    Memo<std::uint32_t> rules_;  ///< by the id of a call's name
};

}  // namespace npupipe::actors
