#include "join/host_thread.hpp"

#include <algorithm>

#include "support/nearly_sorted.hpp"

namespace npupipe::actors {
namespace {

using Tensors = decltype(TensorDetail::content);
using Contexts = decltype(ContextDetail::content);

constexpr bool runs_on_ai_cores(TaskClass task_class) {
    return is_kernel(task_class) && task_class != TaskClass::ai_cpu && task_class != TaskClass::other_kernel;
}

}  // namespace

void HostThread::add(LaunchRef launch) {
    const Ticks time = launch->record.time;
    launch->awaits_model = model_start_.has_value();
    launches_.insert_sorted({time, std::move(launch)}, [](const Pending& pending) { return pending.time; });
    while (launches_.size() > max_launches) {
        const Launch& oldest = *launches_.front().launch;
        const bool is_being_loaded = oldest.record.is_graph_task && oldest.awaits_model && oldest.model == NPUPIPE_NONE;
        if (is_being_loaded && launches_.size() <= max_launches_of_model) break;
        launches_.pop_front();
    }
}

/// A call that waits for its copy launches no task. A long copy takes several.
void HostThread::add(const CopyDetail& copy) {
    account_.consumed += 1;
    std::uint64_t rest = copy.content.bytes;
    const std::uint64_t most = copy.content.most_in_task != 0 ? copy.content.most_in_task : rest;
    const auto is_earlier = [&](const Pending& pending) { return pending.time < copy.time; };
    for (const Pending* pending = std::partition_point(launches_.begin(), launches_.end(), is_earlier);
         pending != launches_.end() && pending->time == copy.time && rest > 0; ++pending) {
        Launch& launch = *pending->launch;
        if (launch.record.type != known_.copy) continue;
        launch.copy_bytes = std::min(rest, most);
        launch.copy_direction = copy.content.direction;
        rest -= launch.copy_bytes;
    }
}

void HostThread::open_model(Ticks start) {
    if (model_start_) return;
    model_start_ = start;
    await_model_after(start, true);
}

void HostThread::close_model(Ticks start, Ticks end) {
    if (model_start_ != start) return;
    model_start_.reset();
    await_model_after(end, false);
}

void HostThread::await_model_after(Ticks time, bool awaits) {
    for (std::size_t i = launches_.size(); i > 0 && launches_[i - 1].time > time; --i) {
        launches_[i - 1].launch->awaits_model = awaits;
    }
}

void HostThread::add(const TickSpan& ticks) {
    const npupipe_span& span = ticks.span;
    const bool is_node = span.level == known_.node;
    if (is_node) read_node(ticks);
    if (is_node && !nodeless_.empty()) note_late(ticks, nodeless_);
    const auto communication = span.level == known_.communication_level ? read_communication(ticks) : nullptr;
    if (communication && !spanless_.empty()) note_late(ticks, spanless_);

    passed_ = std::min(passed_, launches_.size());
    while (passed_ < launches_.size() && launches_[passed_].time <= ticks.end()) ++passed_;
    while (passed_ > 0 && launches_[passed_ - 1].time > ticks.end()) --passed_;

    for (std::size_t i = passed_; i > 0 && launches_[i - 1].time > ticks.start(); --i) {
        Launch& launch = *launches_[i - 1].launch;
        if (launch.spans_around == max_depth) break;
        enclose(launch, span, communication);
    }
    if (is_node && collective_) adopt_ai_cpu_kernels(ticks);
}

/// The AI CPU kernel that carries a collective out has a node of its own, inside that of the collective.
[[gnu::noinline]] void HostThread::adopt_ai_cpu_kernels(const TickSpan& node) {
    for (std::size_t i = passed_; i > 0 && launches_[i - 1].time > node.start(); --i) {
        Launch& launch = *launches_[i - 1].launch;
        if (launch.record.task_class == TaskClass::ai_cpu && !launch.outer_collective)
            launch.outer_collective = collective_;
    }
}

void HostThread::enclose(Launch& launch, const npupipe_span& span,
                         const std::shared_ptr<Communication>& communication) {
    const bool is_node = span.level == known_.node;
    ++launch.spans_around;
    // As with the vendor, a copy or an event outside any node belongs to the outermost ACL call.
    launch.is_only_in_calls &= span.level == known_.acl || span.level == known_.runtime;
    const bool moves_out = launch.is_only_in_calls && span.level == known_.acl && !is_kernel(launch.record.task_class);
    if (launch.correlation_id == 0 || moves_out) launch.correlation_id = span.correlation_id;
    if (is_node && launch.communication) join_collective(span, launch);
    // A graph's collective can have one span around all its launches. Its AI CPU kernel is still no part of its time.
    const bool drives_it = launch.in_node && launch.record.task_class == TaskClass::ai_cpu;
    // Of nested spans, the innermost node counts, but the outermost model and communication.
    if (is_node && !launch.in_node) {
        apply_node(span, launch);
    } else if (span.level == known_.model) {
        launch.model = span.model;
    } else if (communication != nullptr && !is_housekeeping(launch.record.task_class) && !drives_it) {
        if (launch.was_emitted && !launch.communication && !is_kernel(launch.record.task_class))
            account_.note(core::reason::operator_late);
        // Each launch needs one of its own, and most spans have only one launch.
        launch.communication =
            communication.use_count() == 1 ? communication : std::make_shared<Communication>(*communication);
        launch.communication_item = span.item;
    }
}

template <class Content, class Use>
void HostThread::claim(const TickSpan& node, Use use) {
    auto& queue = std::get<Waiting<Content>>(details_);
    auto* held = queue.begin();
    if (held == queue.end()) return;
    if (held->time <= node.start()) {
        held = std::partition_point(held, queue.end(), [&](const auto& other) { return other.time <= node.start(); });
    }
    for (; held != queue.end() && held->time <= node.end(); ++held) {
        if (std::exchange(held->is_claimed, true)) continue;
        account_.consumed += 1;
        use(*held);
    }
    while (!queue.empty() && queue.front().is_claimed) queue.pop_front();
}

/// A node keeps the last detail of each kind. Tensor records of one moment are one detail.
void HostThread::read_node(const TickSpan& node) {
    info_.reset();
    tensors_.clear();
    contexts_.reset();
    collective_info_.reset();
    collective_.reset();
    claim<CommunicationInfo>(node, [&](const Held<CommunicationInfo>& held) { collective_info_ = held.content; });
    claim<OperatorInfo>(node, [&](const Held<OperatorInfo>& held) { info_ = held.content; });
    claim<Attributes>(node, [&](const Held<Attributes>& held) {
        if (info_) info_->attributes = held.content.text;
    });
    claim<Contexts>(node, [&](const Held<Contexts>& held) { contexts_ = held.content; });
    Ticks tensors_time{};
    claim<Tensors>(node, [&](const Held<Tensors>& held) {
        if (std::exchange(tensors_time, held.time) != held.time) tensors_.clear();
        tensors_.insert(tensors_.end(), held.content.begin(), held.content.end());
    });
}

/// Some node spans are no operators. A kernel inside one is treated as if it had been launched directly.
bool HostThread::is_operator(const npupipe_span& node) const {
    return node.name != known_.step_info && !core::view(node.item).starts_with("Lccl");
}

/// Counts the tasks that were emitted before this span came, and needed it.
[[gnu::noinline]] void HostThread::note_late(const TickSpan& span, Fifo<Ticks>& emitted) {
    const auto is_inside = [&](Ticks time) { return time > span.start() && time <= span.end(); };
    if (emitted.back() <= span.start() || !is_operator(span.span)) return;
    account_.note(core::reason::operator_late, std::count_if(emitted.begin(), emitted.end(), is_inside));
    emitted.erase_if(is_inside);
}

void HostThread::apply_node(const npupipe_span& node, Launch& launch) const {
    launch.correlation_id = node.correlation_id;
    if (!is_operator(node)) return;
    launch.in_node = true;
    if (!is_kernel(launch.record.task_class)) return;
    if (launch.was_emitted) account_.note(core::reason::operator_late);
    launch.node_item = node.item;
    launch.info = info_;
    launch.tensors = tensors_;
    if (contexts_ && runs_on_ai_cores(launch.record.task_class)) {
        launch.has_contexts = true;
        launch.contexts.assign(contexts_->begin(), contexts_->end());
    }
}

[[gnu::noinline]] std::shared_ptr<Communication> HostThread::read_communication(const TickSpan& span) {
    auto found = std::make_shared<Communication>();
    found->is_master = span.span.name == known_.master || span.span.name == known_.unnamed_master;
    claim<Transfer>(span, [&](const Held<Transfer>& held) {
        const Transfer& transfer = held.content;
        if (!transfer.only_lists) found->transfers.push_back(transfer);
        if (transfer.context == NPUPIPE_NONE) return;
        const bool is_first = found->first_context == NPUPIPE_NONE;
        found->last_context = is_first ? transfer.last_context : std::max(found->last_context, transfer.last_context);
        found->first_context = std::min(found->first_context, transfer.context);
    });
    sort_nearly_sorted(found->transfers.begin(), found->transfers.end(),
                       [](const Transfer& a, const Transfer& b) { return a.context < b.context; });
    return found;
}

/// The innermost node around a span of communication is its operator.
[[gnu::noinline]] void HostThread::join_collective(const npupipe_span& node, Launch& launch) {
    Communication& communication = *launch.communication;
    if (communication.collective) return;
    if (!collective_) {
        collective_ = std::make_shared<Collective>(Collective{collective_info_.value_or(CommunicationInfo{}),
                                                              info_ ? info_->type : nullptr, node.correlation_id});
        collective_->info.facts.name = node.item;
    }
    communication.collective = collective_;
    launch.correlation_id = node.correlation_id;
    if (!communication.is_master) return;
    const bool shares_stream = collective_->masters == 0 || collective_->only_stream == launch.record.stream;
    collective_->only_stream = shares_stream ? std::optional{launch.record.stream} : std::nullopt;
    collective_->masters += communication.size();
    collective_->last_launch_ns = std::max(collective_->last_launch_ns, launch.time_ns);
}

bool HostThread::trim() {
    while (!launches_.empty() &&
           (launches_.front().launch->was_emitted || launches_.front().launch->has_one_holder())) {
        const auto [time, launch] = launches_.pop_front();
        const TaskClass task_class = launch->record.task_class;
        const bool may_need_span = is_kernel(task_class) || (!is_housekeeping(task_class) && !launch->communication);
        if (launch->was_emitted && !launch->in_node && may_need_span) {
            Fifo<Ticks>& emitted = is_kernel(task_class) ? nodeless_ : spanless_;
            emitted.push_back(time);
            if (emitted.size() > max_nodeless) emitted.pop_front();
        }
        if (passed_ > 0) --passed_;
    }
    return launches_.empty() && !model_start_ &&
           std::apply([](const auto&... queue) { return (queue.empty() && ...); }, details_);
}

void HostThread::finish() {
    const auto empty = [this](auto& queue) {
        while (!queue.empty()) forget_first(queue);
    };
    std::apply([&](auto&... queue) { (empty(queue), ...); }, details_);
}

}  // namespace npupipe::actors
