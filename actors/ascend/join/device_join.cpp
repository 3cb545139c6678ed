#include "join/device_join.hpp"

#include <algorithm>

namespace npupipe::actors {
namespace {

/// How long after a task's end the API call that launched it may return, and still be found.
constexpr std::int64_t call_patience_ns = 10'000'000;
constexpr std::size_t max_host_gaps = 4096;
constexpr std::size_t max_running = 4096;

/// Whether something that happened at one time is more than a delay behind the watermark.
bool is_older(std::int64_t time_ns, std::int64_t delay_ns, core::Watermark watermark) {
    return watermark > time_ns + delay_ns;
}

template <class T>
void prefetch(const T* object) {
    constexpr std::size_t line = 64;
    for (std::size_t at = 0; object != nullptr && at < sizeof(T); at += line)
        __builtin_prefetch(reinterpret_cast<const char*>(object) + at);
}

}  // namespace

DeviceJoin::DeviceJoin(const CaptureInfo& capture, const DeviceInfo& device, const Settings& settings,
                       const KnownNames& known, core::Account& account)
    : device_{device},
      patience_ns_{settings.patience.count()},
      span_patience_ns_{settings.span_patience.count()},
      record_patience_ns_{settings.record_patience.count()},
      log_patience_ns_{settings.log_patience.count()},
      by_end_{settings.by_end},
      evidence_{account, device.id, capture.chip->has_process_wide_ids, ClockSkew{patience_ns_},
                capture.chip->logs_control_tasks},
      pairs_{device, account},
      driven_{known, driven_tasks_, account} {}

DeviceJoin::Stream& DeviceJoin::state_of(std::uint16_t id) {
    if (id >= by_id_.size()) by_id_.resize(id + 1);
    if (by_id_[id] == nullptr) by_id_[id] = &streams_.try_emplace(id, evidence_).first->second;
    return *by_id_[id];
}

StreamLaunches& DeviceJoin::stream(std::uint16_t id) {
    Stream& stream = state_of(id);
    if (!std::exchange(stream.is_watched, true)) watched_.push_back(&stream);
    return stream.launches;
}

[[gnu::noinline]] void DeviceJoin::add_host_gap(std::int64_t time_ns) {
    evidence_.host_gaps.insert(time_ns);
    if (evidence_.host_gaps.size() > max_host_gaps) evidence_.host_gaps.erase(evidence_.host_gaps.begin());
    evidence_.skew.assume_close();
}

void DeviceJoin::add(const LogEntry& entry) {
    TaskPairs::Effect effect = pairs_.add(entry);
    if (effect.resumed) {
        evidence_.log_resumed_ns = device_.clock.unix_ns(entry.time);
        evidence_.skew.assume_close();
    }
    if (effect.closed && effect.closed->is_deferred) deferred_closed_.push_back(std::move(effect.closed));
    if (!effect.started) return;
    logged_until_ns_ = effect.started->start_ns;
    effect.started->is_deferred = by_end_ && effect.started->is_open;
    by_start_.push_back(std::move(effect.started));
}

[[gnu::flatten, gnu::noinline]] void DeviceJoin::identify(const Now& now) {
    const ClockSkew& skew = evidence_.skew;
    for (; identified_ < by_start_.size(); ++identified_) {
        DeviceTask& task = *by_start_[identified_];
        // Every launch record that could match must have been read, whichever clock is ahead.
        std::int64_t look_ahead_ns = ClockSkew::slack_ns;
        if (skew.is_known())
            look_ahead_ns = std::min(skew.most(task.start_ns) - skew.least(task.start_ns), patience_ns_);
        if (!is_older(task.start_ns, now.is_flushing ? -1 : look_ahead_ns, now.watermark)) return;
        if (!identify(task, !is_older(task.start_ns, record_patience_ns_, now.watermark))) return;
    }
}

/// Whether a record belongs to the task that its stream is running, as a sub-task or as an end without a begin.
bool DeviceJoin::continues(const Stream& stream, const DeviceTask& task) {
    if (stream.running.empty() || (task.has_begin && !task.key.is_subtask())) return false;
    const DeviceTask& first = *stream.running.front();
    const bool is_over =
        !first.key.is_subtask() && !first.is_open && (!first.has_begin || first.has_end) && first.end < task.start;
    return first.key.id == task.key.id && !is_over &&
           task.missing_at_begin - first.missing_at_begin < LogEntry::unknown_gap;
}

bool DeviceJoin::identify(DeviceTask& task, bool can_wait) {
    std::uint16_t stream_id = task.key.stream;
    if (evidence_.has_process_wide_ids) {
        const auto known = evidence_.stream_of.find(task.key.id);
        if (known == evidence_.stream_of.end()) return task.is_identified = !can_wait;
        stream_id = known->second;
    }
    Stream& stream = state_of(stream_id);
    driven_.advance(task.start);
    if (continues(stream, task)) {
        const DeviceTask& first = *stream.running.front();
        task.launch = first.launch;
        task.replay = first.replay;
        task.graph_size = first.graph_size;
        if (stream.running.size() == max_running) stream.running.resize(1);
    } else {
        // The id of a stream that the AI CPU fills can be that of an ordinary one, later or on another device.
        const bool is_filled = driven_.fills(stream_id);
        std::optional<StreamLaunches::Match> match =
            stream.launches.match({task.key.id, task.start_ns, task.missing_at_begin}, can_wait && !is_filled);
        if (!match) return false;
        task.launch = std::move(match->launch);
        task.replay = match->replay;
        task.graph_size = static_cast<std::uint32_t>(match->graph_size);
        end_running(stream, task);
        if (!task.launch) {
            if (is_filled) driven_.add_task(task);
        } else if (task.launch->record.task_class == TaskClass::ai_cpu) {
            driven_.add_kernel(task, stream_id);
        }
    }
    stream.running.emplace_back(&task);
    return task.is_identified = true;
}

/// A stream runs one task at a time. If the log has lost entries, and the last task seems to run on past the start of
/// the next, then its end was lost, and an end that it has been given belongs to a later run with the same id.
void DeviceJoin::end_running(Stream& stream, const DeviceTask& next) {
    for (const DeviceTaskRef& task : stream.running) {
        if (task->was_emitted || task->missing_at_begin == next.missing_at_begin) continue;
        if (task->has_end && task->end > next.start) {
            task->has_end = false;
            evidence_.account.note(core::reason::begin_missing, 1, {device_.id, task->end_ns});
        }
        give_up(*task);
    }
    stream.running.clear();
}

[[gnu::noinline]] void DeviceJoin::give_up(DeviceTask& task) {
    if (task.is_open && task.is_deferred) deferred_closed_.push_back(&task);
    pairs_.give_up(task);
}

bool DeviceJoin::is_ready(const DeviceTask& task, const Now& now) const {
    if (!task.is_identified) return false;
    if (task.is_open) return task.is_deferred || now.is_flushing;
    if (!task.has_end) return true;
    // If log entries were lost, a task that started during this one may still show that the end is not this one's.
    // Such a task can also begin the operator that a driven task belongs to.
    const bool depends_on_later = task.missing_at_end != task.missing_at_begin || task.driven;
    if (depends_on_later && identified_ < by_start_.size() && by_start_.begin()[identified_]->start < task.end)
        return false;
    if (task.driven) {
        return now.is_flushing || !DrivenStreams::awaits_spans(*task.driven) ||
               is_older(task.end_ns, record_patience_ns_, now.watermark);
    }

    const Launch* launch = task.launch.get();
    if (launch == nullptr || launch->record.is_graph_task) return true;
    if (now.is_flushing) return now.watermark >= task.end_ns;
    const bool is_in_open_span = (launch->communication && !launch->communication->collective) ||
                                 (launch->awaits_model && launch->model == NPUPIPE_NONE);
    // No record says that a kernel is outside any node span. That is known only once none has come for a long time.
    const bool may_be_in_node = is_kernel(launch->record.task_class) && !launch->in_node;
    if (!is_in_open_span && !may_be_in_node && launch->correlation_id != 0) return true;
    std::int64_t wait_ns = std::min(span_patience_ns_, call_patience_ns);
    if (may_be_in_node)
        wait_ns = direct_kernels_.contains(launch->record.kernel_name) ? span_patience_ns_ : record_patience_ns_;
    if (is_in_open_span) wait_ns = record_patience_ns_;
    return is_older(std::max(task.end_ns, launch->seen_ns), wait_ns, now.watermark);
}

DeviceTaskRef DeviceJoin::take_first() {
    // Tasks have waited for so long that they have left the cache.
    constexpr std::size_t ahead = 4;
    if (by_start_.size() > 2 * ahead) {
        prefetch(by_start_[2 * ahead].get());
        prefetch(by_start_[ahead]->launch.get());
    }
    if (identified_ > 0) {
        --identified_;
    } else {
        identify(*by_start_.front(), false);
    }
    DeviceTaskRef task = by_start_.pop_front();
    if (!task->is_open) return task->is_deferred ? nullptr : leave(std::move(task));

    task->is_deferred = true;
    deferred_open_.push_back(std::move(task));
    while (!deferred_open_.empty() && !deferred_open_.front()->is_open) deferred_open_.pop_front();
    if (deferred_open_.size() > 2 * max_open) {
        deferred_open_.erase_if([](const DeviceTaskRef& held) { return !held->is_open; });
        while (deferred_open_.size() > max_open) give_up(*deferred_open_.pop_front());
    }
    return nullptr;
}

DeviceTaskRef DeviceJoin::take_deferred(const Now& now) {
    if (deferred_closed_.empty()) return nullptr;
    const DeviceTask& task = *deferred_closed_.front();
    const bool must_go = deferred_closed_.size() > max_open && task.is_identified;
    return must_go || is_ready(task, now) ? leave(deferred_closed_.pop_front()) : nullptr;
}

DeviceTaskRef DeviceJoin::leave(DeviceTaskRef task) {
    if (task->driven) driven_.describe(*task);
    const Launch* launch = task->launch.get();
    if (span_patience_ns_ < record_patience_ns_ && launch != nullptr && !launch->in_node &&
        is_kernel(launch->record.task_class) && !launch->record.is_graph_task) {
        direct_kernels_.insert(launch->record.kernel_name);
    }
    return task;
}

void DeviceJoin::expire(core::Watermark watermark) {
    if (watermark < 0 || watermark == core::end_of_time) return;  // it is not a real time
    std::int64_t now_ns = std::clamp(logged_until_ns_, watermark - log_patience_ns_, watermark);
    if (identified_ < by_start_.size()) now_ns = std::min(now_ns, by_start_[identified_]->start_ns);
    std::erase_if(watched_, [now_ns](Stream* stream) {
        stream->launches.expire(now_ns);
        stream->is_watched = stream->launches.may_expire();
        return !stream->is_watched;
    });
}

void DeviceJoin::close_all() {
    while (!deferred_open_.empty()) give_up(*deferred_open_.pop_front());
    for (const DeviceTaskRef& task : by_start_) give_up(*task);
}

void DeviceJoin::finish() {
    pairs_.finish();
    for (auto& [id, stream] : streams_) stream.launches.finish();
}

}  // namespace npupipe::actors
