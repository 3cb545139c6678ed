#include "host/host.hpp"

#include <fmt/core.h>

#include <stdexcept>
#include <tuple>

#include "record/scope_levels.hpp"

namespace npupipe::actors {

AnalysisHost::AnalysisHost(std::vector<AnalysisType> types, core::Names& names, core::Account& account)
    : context_{names, account}, order_{account} {
    for (const AnalysisType& type : types) context_.running.insert(type.name);
    for (AnalysisType& type : types) {
        std::unique_ptr<Analysis> analysis = type.runs_without_profile ? type.make(context_) : nullptr;
        hosted_.push_back({std::move(type), std::move(analysis)});
    }
}

void AnalysisHost::add(const core::BatchRef& batch) {
    if (batch->holds<CaptureRecord>()) return adopt_profile(batch);
    if (batch->holds<npupipe_task>()) {
        add_tasks(batch->records<npupipe_task>());
    } else if (batch->holds<npupipe_span>()) {
        add_spans(batch->records<npupipe_span>());
    } else if (batch->kind() >= core::first_shared_kind || batch->holds<npupipe_core_task>() ||
               batch->holds<npupipe_loss>()) {
        for_each(need::records, [&](Analysis& analysis) { analysis.on_records(*batch); });
    } else {
        return context_.account.drop(core::reason::not_wanted, batch->size());
    }
    // The ledger does not count the records that report its losses.
    if (!batch->holds<npupipe_loss>()) context_.account.consumed += batch->size();
}

void AnalysisHost::adopt_profile(const core::BatchRef& batch) {
    const CaptureRecord& record = batch->records<CaptureRecord>().front();
    if (profile_) {
        const auto identity = [](const npupipe_capture& capture) {
            return std::tuple{capture.start_ns, capture.process, capture.device_count};
        };
        if (identity(record.capture) == identity(context_.capture)) return;
        throw std::runtime_error(fmt::format("works on one capture, but its inputs bring two: '{}' and '{}'",
                                             core::view(context_.profile.origin), core::view(record.profile.origin)));
    }
    profile_ = batch;
    context_.has_profile = true;
    context_.capture = record.capture;
    context_.profile = record.profile;
    for (Hosted& hosted : hosted_) {
        if (!hosted.analysis) hosted.analysis = hosted.type.make(context_);
    }
}

void AnalysisHost::add_tasks(std::span<const npupipe_task> tasks) {
    const std::span<TaskFacts> facts = order_.describe(tasks);
    for_each(need::tasks, [&](Analysis& analysis) { analysis.on_tasks(tasks, facts); });
    order_.add_described();
    release(TaskOrder::Due::overflow);
}

/// A batch has one source. Scopes need no profile, and stay out of its tables.
void AnalysisHost::add_spans(std::span<const npupipe_span> spans) {
    if (is_from_scope_profiler(spans.front())) {
        for_each(need::scopes, [&](Analysis& analysis) { analysis.on_scopes(spans); });
    } else {
        for_each(need::spans, [&](Analysis& analysis) { analysis.on_spans(spans); });
    }
}

void AnalysisHost::release(TaskOrder::Due due) {
    for (std::span<OrderedTask> tasks = order_.take(due); !tasks.empty(); tasks = order_.take(due)) {
        for_each(need::tasks_by_start, [&](Analysis& analysis) { analysis.on_tasks_by_start(tasks); });
    }
}

void AnalysisHost::flush() {
    release(TaskOrder::Due::all);
    for_each(0, [](Analysis& analysis) { analysis.flush(); });
}

void AnalysisHost::write(core::Batch& tables, bool is_last) {
    if (is_last) {
        release(TaskOrder::Due::last);
        for_each(0, [](Analysis& analysis) { analysis.finish(); });
    }
    for_each(0, [&](Analysis& analysis) { analysis.write(tables, is_last); });
}

}  // namespace npupipe::actors
