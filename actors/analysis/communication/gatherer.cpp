#include "communication/gatherer.hpp"

#include <algorithm>

#include "support/saturated_sum.hpp"

namespace npupipe::actors::communication {

void Gatherer::add_communication(const npupipe_task& task, bool is_kept) {
    if (task.correlation_id == 0) return;
    const Key key{task.correlation_id, task.replay};
    if ((task.flags & NPUPIPE_TASK_COLLECTIVE) != 0) {
        Open& open = open_[key];
        if (std::exchange(open.has_operator, true)) return;  // a further piece of a run that lost tasks
        open.run = {std::string{core::view(task.op_name)}, task.communication->group, task.communication->group_hash,
                    task.framework != nullptr ? task.framework->step : NPUPIPE_NONE};
        open.start_ns = task.start_ns;
        open.is_kept = is_kept;
        by_end_.emplace(task.end_ns, key);
        due_ns_ = std::min(due_ns_, saturated_sum(task.end_ns, patience_ns));
    } else {
        // Without a plane, nothing is known of a task. An outer task only holds its sub-tasks.
        const bool is_outer = task.context == NPUPIPE_NONE && (task.flags & NPUPIPE_TASK_PRIMARY) == 0;
        if (is_outer || task.communication->plane == NPUPIPE_NONE) return;
        open_[key].parts.emplace_back(task);
        ++parts_;
    }
    while (open_.size() > max_open || parts_ > max_parts) make_room(task.device);
}

void Gatherer::close_before(std::int64_t time_ns) {
    for (due_ns_ = INT64_MAX; !by_end_.empty(); close_first()) {
        const std::int64_t due_ns = saturated_sum(by_end_.begin()->first, patience_ns);
        if (due_ns < time_ns || time_ns == INT64_MAX) continue;
        due_ns_ = due_ns;
        break;
    }
}

void Gatherer::close_first() {
    auto node = open_.extract(by_end_.begin()->second);
    by_end_.erase(by_end_.begin());
    Open& open = node.mapped();
    parts_ -= open.parts.size();
    std::optional<Figures> figures = open.is_kept ? figures_of(open.run.name, open.start_ns, open.parts) : std::nullopt;
    if (!figures) return;
    open.run.figures = std::move(*figures);
    closed.push_back(std::move(open.run));
}

/// Tasks whose operator never came go first. An operator is given up whole, since figures of a part would be wrong.
void Gatherer::make_room(std::uint32_t device) {
    auto given_up =
        std::find_if(open_.begin(), open_.end(), [](const auto& each) { return !each.second.has_operator; });
    if (given_up == open_.end()) {
        given_up = open_.find(by_end_.begin()->second);
        by_end_.erase(by_end_.begin());
        account_.note(core::reason::link_limit, given_up->second.parts.size(), {device});
    }
    parts_ -= given_up->second.parts.size();
    open_.erase(given_up);
}

}  // namespace npupipe::actors::communication
