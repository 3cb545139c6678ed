#include "join/stream_launches.hpp"

#include <algorithm>

namespace npupipe::actors {
namespace {

/// Generations pile up only while the host is far ahead, or nothing is known of the clocks.
constexpr std::size_t max_generations = 4096;

}  // namespace

StreamGeneration* StreamLaunches::generation_at(std::int64_t host_ns) {
    for (auto generation = generations_.rbegin(); generation != generations_.rend(); ++generation) {
        if (generation->opened_ns() <= host_ns) return &*generation;
    }
    return nullptr;
}

StreamGeneration* StreamLaunches::numbered(std::uint64_t number) {
    if (number == first_number_) return &generations_.front();  // there is always one, and a deque is slow to index
    return number >= first_number_ && number - first_number_ < generations_.size()
               ? &generations_[number - first_number_]
               : nullptr;
}

void StreamLaunches::add(const LaunchRef& launch) {
    StreamGeneration* generation = generation_at(launch->time_ns);
    if (generation != nullptr && generation->add(launch)) return;
    if (generation != &generations_.back()) {
        return evidence_.account.drop(core::reason::launch_late, 1, {evidence_.device, launch->time_ns});
    }
    // The stream was destroyed between these two launches. The report of that was lost, or this driver sends none.
    generation->close(launch->time_ns);
    generations_.emplace_back(evidence_, generation->last_launch_ns() + 1).add(launch);
}

void StreamLaunches::add(const GraphDetail& detail, std::int64_t time_ns) {
    StreamGeneration* generation = generation_at(time_ns);
    if (generation == nullptr || models_.size() > max_generations)
        return evidence_.account.drop(core::reason::details_unmatched);
    if (detail.what != GraphDetail::What::stream) return generation->add(detail);
    // It is kept by time, since the graph's launches come later and may be the first sign of a new generation.
    models_.emplace(time_ns, Model{detail.model});
    evidence_.account.consumed += 1;
}

/// The graph that a launch was captured into. It is called when the launch's task first runs.
std::uint32_t StreamLaunches::model_of(const Launch& launch, const StreamGeneration& generation,
                                       std::int64_t start_ns) {
    const auto later = models_.upper_bound(launch.time_ns);
    if (later == models_.begin()) return NPUPIPE_NONE;
    auto& [captured_ns, model] = *std::prev(later);
    // A graph is complete before it first runs. So a later launch is not part of it, even if the report that the
    // stream was destroyed is lost.
    if (captured_ns < generation.opened_ns() || launch.time_ns > model.complete_ns) return NPUPIPE_NONE;
    if (launch.record.is_graph_task)
        model.complete_ns = std::min(model.complete_ns, start_ns - evidence_.skew.likely_least());
    return model.id;
}

[[gnu::noinline]] void StreamLaunches::end_on_host(std::int64_t time_ns) {
    StreamGeneration& generation = generations_.back();
    // If this report comes after the next generation's launches, `add` has already started that generation.
    if (time_ns < generation.opened_ns() ||
        (generation.first_launch_ns() != far_future && time_ns < generation.first_launch_ns()))
        return;
    generation.close(time_ns);
    generations_.emplace_back(evidence_, time_ns);
}

void StreamLaunches::pass_device_ends(std::int64_t now_ns) {
    while (!device_ends_.empty() && device_ends_.front() < now_ns) {
        last_device_end_ns_ = device_ends_.pop_front();
        ended_ = matched_;
        ++counted_;
        last_id_.reset();
    }
}

bool StreamLaunches::could_hold(const StreamGeneration& generation, std::int64_t start_ns) const {
    const bool is_first_or_empty = generation.opened_ns() == long_ago || generation.first_launch_ns() == far_future;
    const std::int64_t from_ns = is_first_or_empty ? generation.opened_ns() : generation.first_launch_ns();
    return from_ns <= start_ns - evidence_.skew.least(start_ns) &&
           generation.closed_ns() >= start_ns - evidence_.skew.most(start_ns);
}

std::uint64_t StreamLaunches::counted_generation(const Task& task) {
    if (!last_id_ || task.id > *last_id_) return counted_;
    constexpr std::uint16_t max_lost_at_wrap = 4096;
    const bool wrapped = static_cast<std::uint16_t>(task.id - *last_id_ - 1) < max_lost_at_wrap;
    const StreamGeneration* current = numbered(counted_);
    const bool replays = current != nullptr && current->graph_size() > 0;
    return wrapped || replays ? counted_ : counted_ + 1;
}

std::uint64_t StreamLaunches::choose_generation(const Task& task, std::uint64_t counted) {
    const StreamGeneration* expected = numbered(counted);
    if (evidence_.has_process_wide_ids) {  // the id alone tells
        for (std::uint64_t number = first_number_; numbered(number) != nullptr; ++number) {
            if (numbered(number)->find(task.id) != nullptr) return number;
        }
        return no_generation;
    }
    if (expected == nullptr || !could_hold(*expected, task.start_ns))
        return only_generation_for(task).value_or(no_generation);
    if (expected->first_launch_ns() != far_future) return counted;

    // The counted generation has no launch yet. The count is one too high if the host lost its report of a stream that
    // was destroyed without any launch.
    const std::optional<std::uint64_t> only = only_generation_for(task);
    return only > ended_ && numbered(*only)->find(task.id) != nullptr ? *only : counted;
}

/// The generation that could hold a task, going by the clocks. Nothing if there are several, or none.
[[gnu::noinline]] std::optional<std::uint64_t> StreamLaunches::only_generation_for(const Task& task) {
    std::optional<std::uint64_t> only;
    for (std::uint64_t number = std::max(matched_.value_or(0), first_number_); numbered(number) != nullptr; ++number) {
        if (!could_hold(*numbered(number), task.start_ns)) continue;
        // A generation opens when the one before it ends, but can hold a task only once it has a launch.
        if (only && numbered(number)->first_launch_ns() == far_future) continue;
        // An earlier candidate does not count if the device has reported its end, even if the host has not.
        if (only && only > ended_) return std::nullopt;
        only = number;
    }
    return only;
}

/// The generation's launch with the task's id, unless the times or a gap rule it out.
Launch* StreamLaunches::find(const Task& task, std::uint64_t number, bool was_counted) {
    const ClockSkew& skew = evidence_.skew;
    const std::int64_t latest_launch_ns = task.start_ns - skew.least(task.start_ns);
    StreamGeneration& chosen = *numbered(number);
    chosen.expire_overtaken(task.start_ns - skew.most(task.start_ns));
    if (evidence_.has_process_wide_ids) return chosen.find(task.id);

    // Where both sides have a gap, any number of wraps and generations may have passed unseen.
    const bool host_has_gaps = !evidence_.host_gaps.empty();
    if (host_has_gaps) {
        chosen.expire_before(std::min(evidence_.host_gap_before(latest_launch_ns), evidence_.log_resumed_ns));
    }
    Launch* launch = chosen.find(task.id);
    if (launch == nullptr) return nullptr;

    // In a stream's first generation an id has only one launch, so the clocks' error does not matter. But if all
    // launch records of a generation are lost, the next generation looks like the first.
    const bool began_later = skew.is_known() && chosen.first_launch_ns() > latest_launch_ns;
    const bool has_other_uses = host_has_gaps || !was_counted || number > 0 || began_later;
    const bool is_later_than_task = has_other_uses && launch->time_ns > latest_launch_ns;
    const bool is_from_ended_stream = launch->time_ns + skew.most(task.start_ns) < last_device_end_ns_;
    if (is_later_than_task || is_from_ended_stream) return nullptr;
    if (!launch->record.is_graph_task) return launch;

    // A graph's ids start again with each replay, so they do not show that its stream was destroyed.
    const StreamGeneration* next = numbered(number + 1);
    const bool is_replaced = next != nullptr && next->first_launch_ns() <= task.start_ns - skew.likely_least();
    return is_replaced || (ended_ && number <= *ended_) ? nullptr : launch;
}

std::optional<StreamLaunches::Match> StreamLaunches::match(const Task& task, bool can_wait) {
    pass_device_ends(task.start_ns);
    const std::uint64_t counted = counted_generation(task);
    const std::uint64_t number = choose_generation(task, counted);
    const bool is_certain = number != no_generation;
    Launch* launch = is_certain ? find(task, number, number == counted) : nullptr;
    if (launch == nullptr && can_wait && !(is_certain && numbered(number)->has_passed(task.id))) return std::nullopt;

    last_id_ = task.id;
    counted_ = counted;
    if (launch == nullptr) return Match{};

    matched_ = counted_ = number;
    if (!launch->record.is_graph_task) evidence_.skew.observe(launch->time_ns, task.start_ns);
    const bool log_is_whole = std::exchange(missing_, task.missing) == task.missing;
    if (launch->replays == 0) launch->graph_model = model_of(*launch, *numbered(number), task.start_ns);
    Match match{launch, 0, numbered(number)->graph_size()};
    match.replay =
        numbered(number)->take(*launch, log_is_whole ? core::reason::launch_not_run : core::reason::task_missing);
    return match;
}

void StreamLaunches::expire(std::int64_t now_ns) {
    pass_device_ends(now_ns);
    const std::int64_t host_ns = now_ns - evidence_.skew.most(now_ns);
    while (generations_.size() > max_generations || generations_.front().closed_ns() < host_ns) {
        generations_.front().expire_all();
        generations_.pop_front();
        ++first_number_;
        models_.erase(models_.begin(), models_.lower_bound(generations_.front().opened_ns()));
    }
    for (StreamGeneration& generation : generations_) generation.expire_overtaken(host_ns);
}

void StreamLaunches::finish() {
    for (StreamGeneration& generation : generations_) generation.expire_all();
}

}  // namespace npupipe::actors
