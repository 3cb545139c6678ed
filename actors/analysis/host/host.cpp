#include "host/host.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "record/scope_levels.hpp"

namespace npupipe::actors {
namespace {

/// So few that they stay in the processor's cache from one analysis to the next.
constexpr std::size_t tasks_in_piece = 128;

void set_profile(AnalysisContext& context, const CaptureRecord& record) {
    context.has_profile = true;
    context.capture = record.capture;
    context.profile = record.profile;
}

}  // namespace

AnalysisHost::AnalysisHost(std::vector<AnalysisType> types, core::Names& names, core::BatchPool& pool,
                           Accounts accounts, const SharedValues& settings)
    : pool_{pool},
      account_{accounts.first},
      context_{settings, names, accounts.last},
      early_context_{context_},
      order_{account_} {
    for (const AnalysisType& type : types) context_.running.insert(type.name);
    early_context_.running = context_.running;
    for (AnalysisType& type : types) {
        std::unique_ptr<Analysis> analysis = type.runs_without_profile ? type.make(early_context_) : nullptr;
        hosted_.push_back({std::move(type), std::move(analysis)});
    }
    enlist(Stage::last);
}

bool AnalysisHost::needs(unsigned need) const {
    return std::any_of(hosted_.begin(), hosted_.end(),
                       [&](const Hosted& each) { return (each.type.needs & need) != 0; });
}

// ---- Making deliveries ----

core::BatchRef AnalysisHost::deliver(const core::BatchRef& batch) {
    core::BatchRef made = pool_.make<Delivery>();
    made->keep(batch);
    Delivery& delivery = made->append(Delivery{});
    if (batch->holds<CaptureRecord>()) {
        delivery.event = Delivery::Event::profile;
        return adopt_profile(batch) ? made : nullptr;
    }
    if (batch->holds<WholeBatch>()) {
        const WholeBatch& whole = batch->records<WholeBatch>().front();
        kept_.expect(whole);
        describe_timed(*whole.batch, whole.selections, delivery, made->arena());
        return made;
    }
    if (batch->kind() >= core::first_control_kind) return nullptr;
    if (batch->holds<FrameworkSpan>() && needs(need::framework_spans)) {
        delivery.framework_spans = spans_of(*batch);
    } else if (batch->holds<npupipe_task>() || batch->holds<npupipe_span>()) {
        if (!kept_.is_expected(*batch)) describe_timed(*batch, {}, delivery, made->arena());
    } else if (batch->kind() >= core::first_shared_kind || batch->holds<npupipe_core_task>() ||
               batch->holds<npupipe_loss>()) {
        delivery.records = batch.get();
    } else {
        account_.drop(core::reason::not_wanted, batch->size());
        return nullptr;
    }
    // The ledger does not count the records that report its losses.
    if (!batch->holds<npupipe_loss>()) account_.consumed += batch->size();
    return made;
}

core::BatchRef AnalysisHost::deliver_rest(Delivery::Event event) {
    core::BatchRef made = pool_.make<Delivery>();
    const TaskOrder::Due due = event == Delivery::Event::end ? TaskOrder::Due::last : TaskOrder::Due::all;
    const std::span<OrderedTask> tasks = order_.take(due, made->arena());
    made->append(Delivery{.event = tasks.empty() ? event : Delivery::Event::none, .by_start = tasks});
    return made;
}

bool AnalysisHost::adopt_profile(const core::BatchRef& batch) {
    const CaptureRecord& record = batch->records<CaptureRecord>().front();
    if (profile_) {
        const auto identity = [](const npupipe_capture& capture) {
            return std::tuple{capture.start_ns, capture.process, capture.device_count};
        };
        if (identity(record.capture) == identity(context_.capture)) return false;
        throw std::runtime_error(fmt::format("works on one capture, but its inputs bring two: '{}' and '{}'",
                                             core::view(context_.profile.origin), core::view(record.profile.origin)));
    }
    profile_ = batch;
    set_profile(context_, record);
    if (record.profile.is_cut_by_time) order_.cut_by_time();
    for (Hosted& hosted : hosted_) {
        if (!hosted.analysis) hosted.analysis = hosted.type.make(context_);
    }
    return true;
}

void AnalysisHost::describe_timed(core::Batch& batch, Selections selections, Delivery& delivery, core::Arena& arena) {
    if (!batch.holds<npupipe_task>()) return describe_spans(batch.records<npupipe_span>(), selections, delivery, arena);
    delivery.tasks = batch.records<npupipe_task>();
    const std::span<TaskFacts> facts = order_.describe(delivery.tasks, selections, arena);
    delivery.facts = facts;
    for (const Hosted& hosted : hosted_) {
        if (hosted.analysis && (hosted.type.needs & need::tasks) != 0) hosted.analysis->annotate(delivery.tasks, facts);
    }
    if (context_.has(NPUPIPE_CAPTURE_NO_TIMELINE)) return;
    order_.add(facts);
    delivery.by_start = order_.take(TaskOrder::Due::overflow, arena);
}

/// A batch has one source. Scopes need no profile, and stay out of its tables.
void AnalysisHost::describe_spans(std::span<const npupipe_span> spans, Selections selections, Delivery& delivery,
                                  core::Arena& arena) const {
    const bool are_scopes = is_from_scope_profiler(spans.front());
    (are_scopes ? delivery.scopes : delivery.calls) = spans;
    delivery.selections = selections;
    if (are_scopes || !context_.has(NPUPIPE_CAPTURE_IMPORTED)) return;

    // An imported profile may also have the framework's own spans.
    const std::span<npupipe_span> calls = arena.allocate<npupipe_span>(spans.size());
    const std::span<Selection> of_calls = arena.allocate<Selection>(spans.size());
    const std::span<npupipe_span> others = arena.allocate<npupipe_span>(spans.size());
    std::size_t count = 0;
    for (std::size_t i = 0; i < spans.size(); ++i) {
        const std::string_view level = core::view(spans[i].level);
        if (level == "torch" || level == "step" || level == "queue" || level == "python") {
            others[i - count] = spans[i];
        } else {
            of_calls[count] = selections[i];
            calls[count++] = spans[i];
        }
    }
    delivery.framework_spans = others.first(spans.size() - count);
    delivery.calls = calls.first(count);
    delivery.selections = Selections{of_calls.first(count)};
}

// ---- The stages ----

void AnalysisHost::enlist(Stage stage) {
    Members& members = stages_[static_cast<std::size_t>(stage)];
    members.clear();
    for (const Hosted& hosted : hosted_) {
        if (hosted.analysis && hosted.type.stage == stage)
            members.push_back({hosted.analysis.get(), hosted.type.needs});
    }
}

void AnalysisHost::run(Stage stage, const Delivery& delivery, core::Batch& tables) {
    if (delivery.event == Delivery::Event::profile) {
        if (stage == Stage::last) set_profile(early_context_, profile_->records<CaptureRecord>().front());
        enlist(stage);
    }
    const auto for_each = [&](bool is_due, unsigned needs, const auto& call) {
        if (!is_due) return;
        for (const Member& member : stages_[static_cast<std::size_t>(stage)]) {
            if ((member.needs & needs) == needs) call(*member.analysis);
        }
    };
    for_each(!delivery.tasks.empty(), need::tasks,
             [&](Analysis& each) { each.on_tasks(delivery.tasks, delivery.facts); });
    for (std::size_t first = 0; first < delivery.by_start.size(); first += tasks_in_piece) {
        const auto piece = delivery.by_start.subspan(first, std::min(tasks_in_piece, delivery.by_start.size() - first));
        for_each(true, need::tasks_by_start, [&](Analysis& each) { each.on_tasks_by_start(piece); });
    }
    for_each(!delivery.framework_spans.empty(), need::framework_spans,
             [&](Analysis& each) { each.on_framework_spans(delivery.framework_spans); });
    for_each(!delivery.calls.empty(), need::spans,
             [&](Analysis& each) { each.on_spans(delivery.calls, delivery.selections); });
    for_each(!delivery.scopes.empty(), need::scopes,
             [&](Analysis& each) { each.on_scopes(delivery.scopes, delivery.selections); });
    for_each(delivery.records != nullptr, need::records, [&](Analysis& each) { each.on_records(*delivery.records); });
    for_each(delivery.event == Delivery::Event::flush, 0, [](Analysis& each) { each.flush(); });
    for_each(delivery.event != Delivery::Event::end, 0, [&](Analysis& each) { each.write(tables, false); });
}

bool AnalysisHost::write_rest(core::Batch& tables) {
    if (!std::exchange(has_finished_, true)) {
        for (const Hosted& hosted : hosted_) {
            if (hosted.analysis) hosted.analysis->finish();
        }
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
