#include "answers/idle_causes.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace npupipe::actors {
namespace {

Cause cause_of(Role role) {
    if (role == Role::communication_wait) return Cause::communication_wait;
    if (role == Role::event_wait) return Cause::event_wait;
    return role == Role::copy ? Cause::copy : Cause::other_task;
}

}  // namespace

std::int64_t ByCause::sum() const { return std::accumulate(values.begin(), values.end(), std::int64_t{0}); }

std::string_view ByCause::largest() const {
    return cause_names[std::max_element(values.begin(), values.end()) - values.begin()];
}

void IdleCauses::doubt(std::int64_t start_ns, std::int64_t end_ns) {
    constexpr std::size_t max_doubts = 256;
    if (doubts_.size() < max_doubts) doubts_.emplace_back(start_ns, end_ns);
    doubts_.back() = {std::min(doubts_.back().first, start_ns), std::max(doubts_.back().second, end_ns)};
}

const Gap* IdleCauses::add(const TaskFacts& task) {
    if (task.is_in_window) {
        if (!done_until_ns_) done_until_ns_ = task.start_ns;
        window_end_ns_ = std::max(window_end_ns_, task.end_ns);
        offset_ns_ = task.offset_ns;
    }
    if (!done_until_ns_ || task.end_ns < *done_until_ns_) return nullptr;

    const Gap* gap = nullptr;
    const bool is_crowded = pending_.size() >= max_pending;
    if (task.is_kernel() || (is_crowded && task.is_in_window)) {
        if (task.start_ns > *done_until_ns_) {
            explain(task);
            gap = &gap_;
        }
        done_until_ns_ = std::max(*done_until_ns_, task.is_kernel() ? task.end_ns : task.start_ns);
        std::erase_if(doubts_, [&](const auto& doubt) { return doubt.second < *done_until_ns_; });
        std::erase_if(pending_, [&](const TaskFacts& other) { return other.end_ns <= *done_until_ns_; });
    }
    if (task.is_kernel()) {
        last_kernel_ = task.name;
    } else {
        if (pending_.size() >= max_pending) pending_.erase(pending_.begin(), pending_.begin() + max_pending / 2);
        pending_.push_back(task);
    }
    return gap;
}

void IdleCauses::explain(const TaskFacts& next) {
    const std::int64_t start_ns = *done_until_ns_;
    Gap& gap = gap_ = {start_ns - next.offset_ns, next.start_ns - start_ns, {}, last_kernel_, next.name, next.stream};
    const auto overlaps = [&](const auto& doubt) { return doubt.first <= next.start_ns && doubt.second >= start_ns; };
    if (last_kernel_ == nullptr || next.launch_ns == 0 || std::any_of(doubts_.begin(), doubts_.end(), overlaps)) {
        gap.causes[last_kernel_ == nullptr ? Cause::before_first : Cause::unknown] = gap.ns;
        return;
    }
    // Whatever else the device did meanwhile, it could not have gone on before the launch.
    const std::int64_t late_ns = std::clamp<std::int64_t>(next.launch_ns - gap.start_ns, 0, gap.ns);
    explain_queued(next, start_ns + late_ns, gap.causes);
    if (late_ns == 0) return;

    // The launch's way to the device would have been hidden too, had it been made that much sooner.
    const std::int64_t sooner_ns = late_ns + std::exchange(gap.causes[Cause::dispatch], 0);
    if (calls_ == nullptr) {
        gap.causes[Cause::late] = sooner_ns;
        return;
    }
    const HostCalls::Share in_calls = calls_->within(next.thread, next.launch_ns - sooner_ns, next.launch_ns);
    gap.causes[Cause::late_in_call] = in_calls.ns;
    gap.causes[Cause::late_outside_calls] = sooner_ns - in_calls.ns;
    gap.call = in_calls.longest;
}

/// A communication operator has no stream, and a graph moves from one to the next. Any stream's tasks can hold those
/// up.
void IdleCauses::explain_queued(const TaskFacts& next, std::int64_t from_ns, ByCause& causes) const {
    const bool is_any_stream = next.stream == NPUPIPE_NONE || next.is_replayed;
    const auto add_nothing_until = [&](std::int64_t time_ns) {
        causes[time_ns - from_ns > stall_ns ? long_delay_ : Cause::dispatch] += time_ns - from_ns;
    };
    for (const TaskFacts& ahead : pending_) {
        if (ahead.end_ns <= from_ns || ahead.end_ns > next.start_ns) continue;
        if (ahead.stream != next.stream && !is_any_stream) continue;
        const std::int64_t start_ns = std::max(ahead.start_ns, from_ns);
        add_nothing_until(start_ns);
        causes[cause_of(ahead.role)] += ahead.end_ns - start_ns;
        from_ns = ahead.end_ns;
    }
    add_nothing_until(next.start_ns);
}

std::optional<Gap> IdleCauses::finish() const {
    if (!done_until_ns_ || window_end_ns_ <= *done_until_ns_) return std::nullopt;
    Gap gap{*done_until_ns_ - offset_ns_, window_end_ns_ - *done_until_ns_, {}, last_kernel_};
    gap.causes[last_kernel_ == nullptr ? Cause::before_first : Cause::after_last] = gap.ns;
    return gap;
}

std::optional<std::int64_t> IdleCauses::busy_until() const {
    if (!done_until_ns_) return std::nullopt;
    return *done_until_ns_ - offset_ns_;
}

}  // namespace npupipe::actors
