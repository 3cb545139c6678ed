// Finds the time of one device's transfers that are small, unaligned, sent again, or slowed by computing.
#pragma once

#include <map>
#include <vector>

#include "advice/rules.hpp"
#include "host/task_order.hpp"

namespace npupipe::actors {

class TransferSigns {
public:
    struct Transfer {
        std::int64_t start_ns;
        std::int64_t end_ns;
        std::uint64_t bytes;
        core::Name collective;
        std::string_view link;
        bool uses_rdma;
    };

    /// Kernels and transfers come in order of start, but an RDMA transfer comes when it has arrived.
    void add_kernel(const OrderedTask& kernel) {
        if (kernel.is_inside()) {
            busy_ns_ += kernel.cut.busy_ns;
            (kernel.role == Role::computing ? computing_ns_ : communication_ns_) += kernel.cut.work.ns();
        }
        if (kernel.role != Role::computing) return;
        if (!open_.empty()) add_computing(kernel);
        computing_until_ns_ = std::max(computing_until_ns_, kernel.end_ns);
    }
    void add(const Transfer& transfer);

    /// A cost is the time beyond what the bytes take at the link's best rate. It is then cut to the share of the
    /// device's communication that no computing hides.
    void finish(std::uint32_t device, RuleCosts& costs);

private:
    struct Open {
        Transfer transfer;
        std::int64_t beside_computing_ns;
    };
    struct Traffic {
        std::int64_t count = 0;
        double bytes = 0;
        double ns = 0;
        std::int64_t busy_ns = 0;  ///< in which any of them ran
    };
    /// A rule, a collective and a link.
    using Key = std::tuple<std::size_t, core::Name, std::string_view>;

    void add_computing(const TaskFacts& kernel);
    void close_until(std::int64_t time_ns);
    void count(std::size_t rule, const Transfer& transfer);
    void judge(const Transfer& transfer, bool is_contended);

    std::int64_t busy_ns_ = 0;
    std::int64_t computing_ns_ = 0;
    std::int64_t communication_ns_ = 0;
    std::int64_t computing_until_ns_ = 0;
    std::array<std::int64_t, advice_rules.size()> until_ns_{};
    std::map<Key, Traffic> traffic_;
    std::vector<Open> open_;                            ///< the large copies that still run
    std::map<std::string_view, double> best_gb_per_s_;  ///< by link
};

}  // namespace npupipe::actors
