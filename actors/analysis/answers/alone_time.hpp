// Credits each operator with the time in which nothing else kept its device busy.
#pragma once

#include <queue>
#include <vector>

#include "answers/operators.hpp"
#include "host/task_order.hpp"

namespace npupipe::actors {

class AloneTime {
public:
    /// Takes one device's kernels in order of start.
    void add(const TaskFacts& kernel) {
        advance(kernel.start_ns);
        running_.push({kernel.end_ns, kernel.totals});
    }
    void finish() { advance(INT64_MAX); }

private:
    struct Running {
        std::int64_t end_ns;
        OperatorTotals* totals;

        bool operator<(const Running& other) const { return end_ns > other.end_ns; }
    };

    void advance(std::int64_t time_ns) {
        while (!running_.empty()) {
            const Running first = running_.top();
            const std::int64_t until_ns = std::max(now_ns_, std::min(first.end_ns, time_ns));
            if (running_.size() == 1 && first.totals != nullptr) first.totals->alone_ns += until_ns - now_ns_;
            now_ns_ = until_ns;
            if (first.end_ns > time_ns) break;
            running_.pop();
        }
        now_ns_ = std::max(now_ns_, time_ns);
    }

    std::priority_queue<Running> running_;  ///< the first to end on top
    std::int64_t now_ns_ = 0;
};

}  // namespace npupipe::actors
