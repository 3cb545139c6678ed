#include "join/stream_launches.hpp"

#include <algorithm>

namespace npupipe::actors {
namespace {

/// Lives pile up only while the host is ahead, or nothing is known of the clocks.
constexpr std::size_t max_lives = 4096;

}  // namespace

StreamGeneration* StreamLaunches::life_at(std::int64_t host_ns) {
    for (auto life = lives_.rbegin(); life != lives_.rend(); ++life) {
        if (life->opened_ns() <= host_ns) return &*life;
    }
    return nullptr;
}

StreamGeneration* StreamLaunches::life(std::uint64_t number) {
    if (number == first_number_) return &lives_.front();  // there is always one, and a deque is slow to index
    return number >= first_number_ && number - first_number_ < lives_.size() ? &lives_[number - first_number_]
                                                                             : nullptr;
}

void StreamLaunches::add(const LaunchRef& launch) {
    StreamGeneration* life = life_at(launch->time_ns);
    if (life != nullptr && life->add(launch)) return;
    if (life != &lives_.back()) {
        return evidence_.account.drop(core::reason::launch_late, 1, {evidence_.device, launch->time_ns});
    }
    // The stream's end was lost, or this driver reports none. It came somewhere between the two launches.
    life->close(launch->time_ns);
    lives_.emplace_back(evidence_, life->last_launch_ns() + 1).add(launch);
}

void StreamLaunches::add(const GraphDetail& detail, std::int64_t time_ns) {
    StreamGeneration* life = life_at(time_ns);
    if (life == nullptr || models_.size() > max_lives) return evidence_.account.drop(core::reason::details_unmatched);
    if (detail.what != GraphDetail::What::stream) return life->add(detail);
    // It is stamped before the graph's launches, which may be the first sign of a new life.
    models_.emplace(time_ns, Model{detail.model});
    evidence_.account.consumed += 1;
}

/// The graph that a launch was captured into, asked as its task first runs.
std::uint32_t StreamLaunches::model_of(const Launch& launch, const StreamGeneration& life, std::int64_t start_ns) {
    const auto later = models_.upper_bound(launch.time_ns);
    if (later == models_.begin()) return NPUPIPE_NONE;
    auto& [captured_ns, model] = *std::prev(later);
    // A graph is whole before it runs. That tells it from the id's next use, should the stream's end be lost.
    if (captured_ns < life.opened_ns() || launch.time_ns > model.whole_by_ns) return NPUPIPE_NONE;
    if (launch.track.is_graph_task)
        model.whole_by_ns = std::min(model.whole_by_ns, start_ns - evidence_.skew.likely_least());
    return model.id;
}

[[gnu::noinline]] void StreamLaunches::end_on_host(std::int64_t time_ns) {
    StreamGeneration& life = lives_.back();
    // An end that comes after the next life's launches has been inferred already.
    if (time_ns < life.opened_ns() || (life.first_launch_ns() != never && time_ns < life.first_launch_ns())) return;
    life.close(time_ns);
    lives_.emplace_back(evidence_, time_ns);
}

void StreamLaunches::pass_device_ends(std::int64_t now_ns) {
    while (!device_ends_.empty() && device_ends_.front() < now_ns) {
        last_device_end_ns_ = device_ends_.pop_front();
        ended_ = matched_;
        ++counted_;
        last_id_.reset();
    }
}

bool StreamLaunches::could_hold(const StreamGeneration& life, std::int64_t start_ns) const {
    const bool is_first_or_empty = life.opened_ns() == long_ago || life.first_launch_ns() == never;
    const std::int64_t from_ns = is_first_or_empty ? life.opened_ns() : life.first_launch_ns();
    return from_ns <= start_ns - evidence_.skew.least(start_ns) &&
           life.closed_ns() >= start_ns - evidence_.skew.most(start_ns);
}

std::uint64_t StreamLaunches::counted_life(const Task& task) {
    if (!last_id_ || task.id > *last_id_) return counted_;
    constexpr std::uint16_t wrap_reach = 4096;
    const bool wrapped = static_cast<std::uint16_t>(task.id - *last_id_ - 1) < wrap_reach;
    const StreamGeneration* current = life(counted_);
    const bool replays = current != nullptr && current->graph_size() > 0;
    return wrapped || replays ? counted_ : counted_ + 1;
}

std::optional<std::uint64_t> StreamLaunches::choose_life(const Task& task, std::uint64_t counted) {
    const StreamGeneration* expected = life(counted);
    if (evidence_.has_process_wide_ids) {  // the id alone tells
        for (std::uint64_t number = first_number_; life(number) != nullptr; ++number) {
            if (life(number)->find(task.id) != nullptr) return number;
        }
        return std::nullopt;
    }
    if (expected == nullptr || !could_hold(*expected, task.start_ns)) return only_life_for(task);
    if (expected->first_launch_ns() != never) return counted;

    // Where the host lost the end of a life without launches, the count runs ahead, into a life that has none yet.
    const std::optional<std::uint64_t> only = only_life_for(task);
    return only > ended_ && life(*only)->find(task.id) != nullptr ? only : counted;
}

/// The one life that could hold a task, going by the clocks.
[[gnu::noinline]] std::optional<std::uint64_t> StreamLaunches::only_life_for(const Task& task) {
    std::optional<std::uint64_t> only;
    for (std::uint64_t number = std::max(matched_.value_or(0), first_number_); life(number) != nullptr; ++number) {
        if (!could_hold(*life(number), task.start_ns)) continue;
        // A life opens as the one before it ends. It is a rival only from its first launch.
        if (only && life(number)->first_launch_ns() == never) continue;
        // One that the device has ended is none, though the host's record of that be lost.
        if (only && only > ended_) return std::nullopt;
        only = number;
    }
    return only;
}

/// The life's launch with the task's id, unless something speaks against it.
Launch* StreamLaunches::find(const Task& task, std::uint64_t number, bool was_counted) {
    const ClockSkew& skew = evidence_.skew;
    const std::int64_t latest_launch_ns = task.start_ns - skew.least(task.start_ns);
    StreamGeneration& chosen = *life(number);
    chosen.expire_overtaken(task.start_ns - skew.most(task.start_ns));
    if (evidence_.has_process_wide_ids) return chosen.find(task.id);

    // Where both sides have a gap, any number of laps and lives may have passed unseen.
    const bool host_has_gaps = !evidence_.host_gaps.empty();
    if (host_has_gaps) {
        chosen.expire_before(std::min(evidence_.host_gap_before(latest_launch_ns), evidence_.log_resumed_ns));
    }
    Launch* launch = chosen.find(task.id);
    if (launch == nullptr) return nullptr;

    // In a stream's first life an id has one launch, however far off the clocks are. But a life whose tracks were
    // all lost leaves the next one to pass for the first.
    const bool began_later = skew.is_known() && chosen.first_launch_ns() > latest_launch_ns;
    const bool has_other_uses = host_has_gaps || !was_counted || number > 0 || began_later;
    const bool is_later_than_task = has_other_uses && launch->time_ns > latest_launch_ns;
    const bool is_from_ended_stream = launch->time_ns + skew.most(task.start_ns) < last_device_end_ns_;
    if (is_later_than_task || is_from_ended_stream) return nullptr;
    if (!launch->track.is_graph_task) return launch;

    // A graph's ids start again with each replay, so a lost end does not show in them.
    const StreamGeneration* next = life(number + 1);
    const bool is_replaced = next != nullptr && next->first_launch_ns() <= task.start_ns - skew.likely_least();
    return is_replaced || (ended_ && number <= *ended_) ? nullptr : launch;
}

std::optional<StreamLaunches::Match> StreamLaunches::match(const Task& task, bool can_wait) {
    pass_device_ends(task.start_ns);
    const std::uint64_t counted = counted_life(task);
    const std::optional<std::uint64_t> number = choose_life(task, counted);
    Launch* launch = number ? find(task, *number, *number == counted) : nullptr;
    if (launch == nullptr && can_wait && !(number && life(*number)->has_passed(task.id))) return std::nullopt;

    last_id_ = task.id;
    counted_ = counted;
    if (launch == nullptr) return Match{};

    matched_ = counted_ = *number;
    if (!launch->track.is_graph_task) evidence_.skew.observe(launch->time_ns, task.start_ns);
    const bool log_is_whole = std::exchange(missing_, task.missing) == task.missing;
    if (launch->replays == 0) launch->graph_model = model_of(*launch, *life(*number), task.start_ns);
    Match match{launch, 0, life(*number)->graph_size()};
    match.replay =
        life(*number)->take(*launch, log_is_whole ? core::reason::launch_not_run : core::reason::task_missing);
    return match;
}

void StreamLaunches::expire(std::int64_t now_ns) {
    pass_device_ends(now_ns);
    const std::int64_t host_ns = now_ns - evidence_.skew.most(now_ns);
    while (lives_.size() > max_lives || lives_.front().closed_ns() < host_ns) {
        lives_.front().expire_all();
        lives_.pop_front();
        ++first_number_;
        models_.erase(models_.begin(), models_.lower_bound(lives_.front().opened_ns()));
    }
    for (StreamGeneration& life : lives_) life.expire_overtaken(host_ns);
}

void StreamLaunches::finish() {
    for (StreamGeneration& life : lives_) life.expire_all();
}

}  // namespace npupipe::actors
