// Credits each operator with the time in which nothing else kept its device busy.
#pragma once

#include <algorithm>
#include <vector>

#include "answers/operators.hpp"
#include "host/task_order.hpp"

namespace npupipe::actors {

class AloneTime {
public:
    /// Takes one device's kernels in order of start.
    void add(const TaskFacts& kernel) {
        advance(kernel.start_ns);
        running_.push_back({kernel.end_ns, kernel.totals, kernel.name, kernel.is_on_ai_cpu});
        std::push_heap(running_.begin(), running_.end());
    }
    void finish() { advance(INT64_MAX); }

private:
    struct Running {
        std::int64_t end_ns;
        OperatorTotals* totals;
        core::Name name;
        bool is_on_ai_cpu;

        bool operator<(const Running& other) const { return end_ns > other.end_ns; }
    };

    /// AI CPU tasks that run beside a kernel of their own name are no other operator.
    bool is_one_call() const {
        if (running_.size() > Calls::max_parts) return false;
        const auto is_other = [&](const Running& task) { return task.name != running_.front().name; };
        const auto is_on_cores = [](const Running& task) { return !task.is_on_ai_cpu; };
        return std::none_of(running_.begin(), running_.end(), is_other) &&
               std::count_if(running_.begin(), running_.end(), is_on_cores) <= 1;
    }

    void advance(std::int64_t time_ns) {
        while (!running_.empty()) {
            const Running first = running_.front();
            const std::int64_t until_ns = std::max(now_ns_, std::min(first.end_ns, time_ns));
            if (first.totals != nullptr && is_one_call()) first.totals->alone_ns += until_ns - now_ns_;
            now_ns_ = until_ns;
            if (first.end_ns > time_ns) break;
            std::pop_heap(running_.begin(), running_.end());
            running_.pop_back();
        }
        now_ns_ = std::max(now_ns_, time_ns);
    }

    std::vector<Running> running_;  ///< a heap, with the first to end at its front
    std::int64_t now_ns_ = 0;
};

}  // namespace npupipe::actors
