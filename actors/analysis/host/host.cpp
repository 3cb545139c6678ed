#include "host/host.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "record/scope_levels.hpp"

namespace npupipe::actors {

AnalysisHost::AnalysisHost(std::vector<AnalysisType> types, core::Names& names, core::Account& account,
                           SharedValues settings)
    : context_{std::move(settings), names, account}, order_{account} {
    for (const AnalysisType& type : types) context_.running.insert(type.name);
    for (AnalysisType& type : types) {
        std::unique_ptr<Analysis> analysis = type.runs_without_profile ? type.make(context_) : nullptr;
        hosted_.push_back({std::move(type), std::move(analysis)});
    }
}

void AnalysisHost::add(const core::BatchRef& batch) {
    if (batch->holds<CaptureRecord>()) return adopt_profile(batch);
    if (batch->holds<WholeBatch>()) {
        const WholeBatch& whole = batch->records<WholeBatch>().front();
        kept_.expect(whole);
        return add_timed(*whole.batch, whole.selections);
    }
    if (batch->kind() >= core::first_control_kind) return;
    if (batch->holds<FrameworkSpan>() && needs(need::framework_spans)) {
        for_each(need::framework_spans, [&](Analysis& analysis) { analysis.on_framework_spans(spans_of(*batch)); });
    } else if (batch->holds<npupipe_task>() || batch->holds<npupipe_span>()) {
        if (!kept_.is_expected(*batch)) add_timed(*batch, {});
    } else if (batch->kind() >= core::first_shared_kind || batch->holds<npupipe_core_task>() ||
               batch->holds<npupipe_loss>()) {
        for_each(need::records, [&](Analysis& analysis) { analysis.on_records(*batch); });
    } else {
        return context_.account.drop(core::reason::not_wanted, batch->size());
    }
    // The ledger does not count the records that report its losses.
    if (!batch->holds<npupipe_loss>()) context_.account.consumed += batch->size();
}

bool AnalysisHost::needs(unsigned need) const {
    return std::any_of(hosted_.begin(), hosted_.end(),
                       [&](const Hosted& each) { return (each.type.needs & need) != 0; });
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
    if (record.profile.is_cut_by_time) order_.cut_by_time();
    for (Hosted& hosted : hosted_) {
        if (!hosted.analysis) hosted.analysis = hosted.type.make(context_);
    }
}

void AnalysisHost::add_timed(core::Batch& batch, Selections selections) {
    if (batch.holds<npupipe_task>()) return add_tasks(batch.records<npupipe_task>(), selections);
    add_spans(batch.records<npupipe_span>(), selections);
}

void AnalysisHost::add_tasks(std::span<const npupipe_task> tasks, Selections selections) {
    const std::span<TaskFacts> facts = order_.describe(tasks, selections);
    for_each(need::tasks, [&](Analysis& analysis) { analysis.on_tasks(tasks, facts); });
    if (context_.has(NPUPIPE_CAPTURE_NO_TIMELINE)) return;
    order_.add_described();
    release(TaskOrder::Due::overflow);
}

/// A batch has one source. Scopes need no profile, and stay out of its tables.
void AnalysisHost::add_spans(std::span<const npupipe_span> spans, Selections selections) {
    if (is_from_scope_profiler(spans.front())) {
        return for_each(need::scopes, [&](Analysis& analysis) { analysis.on_scopes(spans, selections); });
    }
    if (context_.has(NPUPIPE_CAPTURE_IMPORTED)) {  // it may also have the framework's own spans
        calls_.clear();
        call_selections_.clear();
        framework_spans_.clear();
        for (std::size_t i = 0; i < spans.size(); ++i) {
            const std::string_view level = core::view(spans[i].level);
            if (level == "torch" || level == "step" || level == "queue" || level == "python") {
                framework_spans_.push_back(spans[i]);
                continue;
            }
            calls_.push_back(spans[i]);
            call_selections_.push_back(selections[i]);
        }
        for_each(need::framework_spans, [&](Analysis& analysis) { analysis.on_framework_spans(framework_spans_); });
        spans = calls_;
        selections = Selections{call_selections_};
    }
    for_each(need::spans, [&](Analysis& analysis) { analysis.on_spans(spans, selections); });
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

void AnalysisHost::write(core::Batch& tables) {
    for_each(0, [&](Analysis& analysis) { analysis.write(tables, false); });
}

bool AnalysisHost::write_rest(core::Batch& tables) {
    if (!std::exchange(has_finished_, true)) {
        release(TaskOrder::Due::last);
        for_each(0, [](Analysis& analysis) { analysis.finish(); });
    }
    for (; written_ < hosted_.size(); ++written_) {
        Analysis* const analysis = hosted_[written_].analysis.get();
        if (analysis == nullptr) continue;
        analysis->write(tables, true);
        if (analysis->has_more()) return true;
    }
    return false;
}

}  // namespace npupipe::actors
