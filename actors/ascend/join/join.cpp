#include "join/join.hpp"

#include <algorithm>

namespace npupipe::actors {
namespace {

/// Threads that hold nothing are forgotten once there are more than this many.
constexpr std::size_t usual_threads = 64;

}  // namespace

Join::Join(std::shared_ptr<const CaptureInfo> capture, const Settings& settings, core::Names& names,
           core::Account& account)
    : capture_{std::move(capture)},
      settings_{settings},
      account_{account},
      known_{names},
      events_{account},
      xpus_{known_, account},
      collectives_{settings.by_end, settings.patience.count(), account},
      writer_{*capture_, known_, account} {
    for (const DeviceInfo& info : capture_->devices) {
        by_id_.resize(std::max<std::size_t>(by_id_.size(), info.id + 1));
        by_id_[info.id] = &devices_.emplace_back(*capture_, info, settings, known_, account);
    }
    latest_start_ns_.resize(by_id_.size(), long_ago);
}

HostThread& Join::thread(std::uint32_t id) {
    if (last_thread_.second == nullptr || last_thread_.first != id) {
        std::unique_ptr<HostThread>& thread = threads_[id];
        if (!thread) thread = std::make_unique<HostThread>(known_, account_);
        last_thread_ = {id, thread.get()};
    }
    return *last_thread_.second;
}

void Join::add(const LaunchRecord& record) {
    // A gap before the first launch record has no time.
    const bool has_time = capture_->host_clock.is_plausible(record.time);
    const std::int64_t time_ns = has_time ? capture_->host_clock.unix_ns(record.time) : 0;
    if (record.what == LaunchRecord::What::gap) {
        for (DeviceJoin& device : devices_) device.add_host_gap(time_ns);
    } else if (record.what != LaunchRecord::What::stream_end) {
        return add_launch(record, time_ns);
    } else if (DeviceJoin* owner = device(record.device)) {
        owner->stream(record.stream).end_on_host(time_ns);
    }
    account_.consumed += 1;
}

void Join::add_launch(const LaunchRecord& record, std::int64_t time_ns) {
    const bool is_xpu = record.what == LaunchRecord::What::xpu_launch;
    DeviceJoin* owner = device(record.device);
    if (!is_xpu && owner == nullptr) return account_.drop(core::reason::task_missing, 1, {record.device, time_ns});
    if (launches_.in_use() >= max_launches)
        return account_.drop(core::reason::launch_limit, 1, {record.device, time_ns});

    LaunchRef launch = launches_.make();
    launch->record = record;
    launch->time_ns = time_ns;
    launch->seen_ns = time_ns;
    if (time_ns < watermark_) late_launches_.push_back(launch);
    if (is_xpu) {
        xpus_.add(launch);
    } else {
        owner->stream(record.stream).add(launch);
    }
    thread(record.thread).add(std::move(launch));
}

void Join::add(const GraphDetail& detail) {
    DeviceJoin* owner = device(detail.device);
    if (owner == nullptr) return account_.drop(core::reason::details_unmatched);
    owner->stream(detail.stream).add(detail, capture_->host_clock.unix_ns(detail.time));
}

void Join::add(const FilledStreams& filled) {
    for (DeviceJoin& device : devices_) device.driven().add(filled);
    account_.consumed += 1;
}

[[gnu::flatten]] std::size_t Join::add(std::span<TickSpan> spans) {
    std::size_t kept = 0;
    for (TickSpan& span : spans) {
        if (span.span.level == known_.node) put_communication_first(spans.subspan(&span - spans.data()));
        const bool is_model = span.span.level == known_.model;
        const bool is_load = span.span.name == known_.model_load || span.span.name == known_.unnamed_model_load;
        if (is_model && is_load) forget_earlier_model(span.span);
        HostThread& owner = thread(span.span.thread);
        if (!span.is_event()) {
            if (is_model) owner.expect_model_spans();
        } else if (!events_.close(span)) {
            if (is_model) owner.open_model(span.start());
            continue;
        } else if (is_model) {
            owner.close_model(span.start(), span.end());
        }
        owner.add(span);
        if (&spans[kept] != &span) spans[kept] = span;
        ++kept;
    }
    return kept;
}

/// HCCL can report a span of communication with the same times as its node, and after it. It still lies inside.
void Join::put_communication_first(std::span<TickSpan> spans) const {
    constexpr std::size_t most_tied = 16;
    TickSpan& node = spans.front();
    for (std::size_t i = 1; i < std::min(spans.size(), most_tied) && spans[i].end() == node.end(); ++i) {
        const npupipe_span& tied = spans[i].span;
        if (tied.level != known_.communication_level || tied.thread != node.span.thread) continue;
        if (spans[i].start() >= node.start()) return std::swap(node, spans[i]);
    }
}

/// An event does not say whether it begins or ends a span. If its partner was lost, it would pair with an event of the
/// next model that has the same id, and all launches between the two would seem to be in that model.
[[gnu::noinline]] void Join::forget_earlier_model(const npupipe_span& load) {
    while (const std::optional<TickSpan> event = events_.take_stale(load)) {
        thread(event->span.thread).close_model(event->start(), event->start());
    }
}

TickTask Join::add(const XpuRun& run) { return xpus_.join(run, capture_->host_clock.unix_ns(run.start)); }

void Join::add(const StreamEnd& end) {
    DeviceJoin& owner = *device(end.device);
    owner.stream(end.stream).end_on_device(owner.device().clock.unix_ns(end.time));
    account_.consumed += 1;
}

void Join::advance(core::Watermark watermark) {
    for (const LaunchRef& launch : late_launches_) {
        launch->seen_ns = std::min(std::max(watermark_, watermark), launch->time_ns + settings_.patience.count());
    }
    late_launches_.clear();
    watermark_ = watermark;
    for (DeviceJoin& device : devices_) {
        if (watermark == core::end_of_time) device.close_all();
        device.identify({watermark, false});
        device.expire(watermark);
    }
    const bool is_crowded = threads_.size() > usual_threads;
    boost::unordered::erase_if(threads_, [&](const auto& thread) { return thread.second->trim() && is_crowded; });
    last_thread_ = {};
}

bool Join::release(core::Batch& tasks, std::size_t most, bool flush) {
    const DeviceJoin::Now now{watermark_, flush};
    std::size_t held = 0;
    for (DeviceJoin& device : devices_) {
        device.identify(now);
        held += device.held();
    }
    release_collectives(tasks, most, flush);
    for (; held > 0 && tasks.size() < most; --held) {
        DeviceJoin* next = nullptr;
        for (DeviceJoin& device : devices_) {
            if (device.held() == 0) continue;
            if (next == nullptr || device.first().start_ns < next->first().start_ns) next = &device;
        }
        if (held <= max_held_tasks && !next->is_ready(next->first(), now)) break;
        if (DeviceTaskRef task = next->take_first()) pass_on(std::move(task), next->device(), tasks);
        release_collectives(tasks, most, flush);
    }
    for (DeviceJoin& device : devices_) {
        while (tasks.size() < most) {
            DeviceTaskRef task = device.take_deferred(now);
            if (!task) break;
            pass_on(std::move(task), device.device(), tasks);
            release_collectives(tasks, most, flush);
        }
    }
    if (watermark_ == core::end_of_time && tasks.size() < most) {
        collectives_.close_all();
        release_collectives(tasks, most, flush);
    }
    return tasks.size() >= most;
}

void Join::pass_on(DeviceTaskRef task, const DeviceInfo& device, core::Batch& tasks) {
    if (collectives_.ignores(*task)) return write(*task, device, tasks);
    collectives_.add(std::move(task), device);
}

void Join::release_collectives(core::Batch& tasks, std::size_t most, bool flush) {
    while (!collectives_.is_empty() && tasks.size() < most) {
        const std::optional<CollectiveRuns::Item> item = collectives_.take(flush);
        if (!item) return;
        if (item->task) {
            write(*item->task, *item->device, tasks);
        } else if (item->run->end_ns >= item->device->start_ns) {
            writer_.write(*item->run, tasks);
            check_order(*item->device, item->run->start_ns);
        }
    }
}

[[gnu::flatten, gnu::noinline]] void Join::write(DeviceTask& task, const DeviceInfo& device, core::Batch& tasks) {
    if (writer_.write(task, device, tasks)) check_order(device, task.start_ns);
}

void Join::check_order(const DeviceInfo& device, std::int64_t start_ns) {
    if (settings_.by_end) return;
    std::int64_t& latest_ns = latest_start_ns_[device.id];
    if (start_ns < latest_ns) account_.note(core::reason::row_late, 1, {device.id, start_ns});
    latest_ns = std::max(latest_ns, start_ns);
}

core::Watermark Join::held_since() const {
    core::Watermark since = std::min(watermark_, collectives_.held_since().value_or(watermark_));
    for (const DeviceJoin& device : devices_) {
        if (device.held() > 0) since = std::min(since, device.first().start_ns);
    }
    return since;
}

void Join::finish() {
    for (DeviceJoin& device : devices_) device.finish();
    for (auto& [id, thread] : threads_) thread->finish();
    events_.finish();
    xpus_.finish();
    writer_.finish();
}

}  // namespace npupipe::actors
