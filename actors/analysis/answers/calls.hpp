// Puts the tasks of one operator together into its calls.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace npupipe::actors {

struct OperatorTotals;

/// Most calls are one task. But PyPTO, for one, runs two AI CPU tasks beside each kernel, all under one name. So tasks
/// of a name are one call if they overlap on different streams, and some run on the AI CPU and some on the AI cores.
class Calls {
public:
    /// A task, or a whole call.
    struct Part {
        OperatorTotals* totals = nullptr;
        std::int64_t start_ns = 0;
        std::int64_t end_ns = 0;
        std::uint32_t stream = 0;
        bool uses_ai_cpu = false;
        bool is_joint = false;  ///< it is a call of several tasks
    };

    static constexpr std::size_t max_parts = 8;

    /// Takes tasks in order of start. Calls `on_call` with each earlier call that has thereby ended.
    template <class OnCall>
    void add(const Part& task, const OnCall& on_call) {
        if (first_.totals != nullptr && continues(task)) {
            others_.push_back(task);
            return;
        }
        finish(on_call);
        first_ = task;
    }

    template <class OnCall>
    void finish(const OnCall& on_call) {
        if (first_.totals == nullptr) return;
        const auto differs = [&](const Part& part) { return part.uses_ai_cpu != first_.uses_ai_cpu; };
        if (const auto other = std::find_if(others_.begin(), others_.end(), differs); other != others_.end()) {
            // The task on the AI cores has the call's shapes and counters.
            on_call(Part{first_.uses_ai_cpu ? other->totals : first_.totals, first_.start_ns, end_ns(), 0, true, true});
        } else {
            on_call(first_);
            for (const Part& part : others_) on_call(part);
        }
        first_.totals = nullptr;
        others_.clear();
    }

private:
    std::int64_t end_ns() const {
        std::int64_t end_ns = first_.end_ns;
        for (const Part& part : others_) end_ns = std::max(end_ns, part.end_ns);
        return end_ns;
    }

    bool continues(const Part& task) const {
        const auto shares_stream = [&](const Part& part) { return part.stream == task.stream; };
        return task.start_ns < end_ns() && others_.size() + 1 < max_parts && !shares_stream(first_) &&
               std::none_of(others_.begin(), others_.end(), shares_stream);
    }

    // The tasks that may yet turn out to be one call.
    Part first_;
    std::vector<Part> others_;
};

}  // namespace npupipe::actors
