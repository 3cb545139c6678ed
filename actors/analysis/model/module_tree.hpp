// The tree of modules and ranges, with the device time of the kernels that each launched.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/analysis.hpp"
#include "model/kernel_sum.hpp"
#include "model/module_call.hpp"
#include "support/sorter.hpp"
#include "support/spool.hpp"

namespace npupipe::actors {

/// A call is known only when it ends, long after its first kernels. So both wait in temporary files until the end.
class ModuleTree {
public:
    /// Past these, a call counts as a part of the one around it.
    static constexpr std::size_t max_nodes = 1 << 16;
    static constexpr std::size_t max_depth = 32;

    /// With the thread NPUPIPE_NONE, it is on whichever thread is deepest in modules.
    using Moment = ThreadMoment;

    void add(const ModuleCall& call) {
        threads_.insert(call.thread);
        calls_.add(call);
    }
    void add(std::span<const ModelKernel> kernels, std::uint32_t device);
    bool has_calls() const { return !calls_.empty(); }

    /// For the end of the run: the path of the innermost call at each moment, or nothing. They may be in any order.
    std::vector<std::string> paths_at(std::span<const Moment> moments);
    void write(core::TableBuilder& table);

private:
    struct Launch {
        KernelOrigin origin;
        std::int64_t duration_ns;
        std::uint32_t device;
        bool is_kept;
    };
    class Sweep;

    static SortKey order_of(const ModuleCall& call) { return {call.start_ns, -call.end_ns}; }
    static SortKey order_of_launch(const Launch& launch) { return {launch.origin.call_ns}; }

    Sorter<ModuleCall, order_of> calls_{1 << 20};
    std::set<std::uint32_t> threads_;  ///< of those
    Spool<Launch> launches_;
};

}  // namespace npupipe::actors
