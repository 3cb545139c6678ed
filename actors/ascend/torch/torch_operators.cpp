#include "torch/torch_operators.hpp"

#include <algorithm>

#include "table/operator_details.hpp"
#include "torch/torch_steps.hpp"

namespace npupipe::actors {
namespace {

/// Only corrupt times can overflow, and then wrap around.
std::int64_t sum(std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

bool is_of_autograd(core::Name name) { return core::view(name).starts_with("autograd::engine::"); }

std::int64_t self_ns(std::int64_t host_ns, const TorchOperators::Times& children) {
    return host_ns - std::clamp<std::int64_t>(children.host_ns, 0, host_ns);
}

}  // namespace

void TorchOperators::Times::operator+=(const Times& other) {
    *this = {sum(host_ns, other.host_ns), sum(device_ns, other.device_ns), sum(ai_core_ns, other.ai_core_ns),
             devices | other.devices};
}

TorchOperators::TorchOperators(TorchFile ranges, TorchFile queue, TorchOutput& output)
    : ranges_{std::move(ranges)},
      queue_{std::move(queue), output},
      output_{output},
      account_{output.outlet().account()},
      level_names_{output.outlet().names().intern("torch"), output.outlet().names().intern("range"),
                   output.outlet().names().intern("step")},
      rows_{output.outlet().names(), operator_details_table} {}

bool TorchOperators::read() {
    const std::optional<TorchRange> range = ranges_.next_range();
    if (!range) return false;
    account_.in += 1;
    account_.consumed += 1;
    const std::uint64_t number = first_number_ + held_.size();
    if (number == 0) main_thread_ = range->thread;
    const Level level = range->is_users ? range_level : operator_level;
    Operator& added = held_.emplace_back(
        Operator{.number = number,
                 .start_ns = range->start_ns,
                 .end_ns = range->end_ns,
                 .passed_ns = std::max(range->end_ns, held_.empty() ? forgotten_until_ns_ : held_.back().passed_ns),
                 .thread = range->thread,
                 .process = range->process,
                 .name = output_.name_of(range->name),
                 .sequence = range->sequence,
                 .forward_thread = range->forward_thread,
                 .level = step_number(range->name) ? step_level : level});
    // Only the spans have the texts that follow the stack.
    const std::size_t texts = output_.wants_spans() ? TorchRange::text_count : TorchRange::call_stack + 1;
    for (std::size_t i = 0; i < texts; ++i) added.texts[i] = texts_.acquire(range->texts[i]);
    if (added.level == range_level) report_range(added);
    if (is_of_autograd(added.name) &&
        (backward_ends_ns_.size() < TorchUserRange::max_helpers || backward_ends_ns_.contains(added.thread)))
        backward_ends_ns_[added.thread] = added.end_ns;

    Thread& thread = threads_[range->thread];
    for (; !thread.roots.empty() && numbered(thread.roots.back()).start_ns >= range->start_ns; thread.roots.pop_back())
        numbered(thread.roots.back()).parent = number;
    thread.roots.push_back(number);
    thread.held.push_back(number);
    return true;
}

/// It goes out at once, and not with its span, while the analyses still know its kernels one by one.
void TorchOperators::report_range(const Operator& range) {
    TorchUserRange record{{range.start_ns}, range.end_ns, range.name, range.thread};
    for (const auto& [thread, end_ns] : backward_ends_ns_) {
        if (range.thread == main_thread_ && thread != main_thread_ && end_ns >= range.start_ns)
            record.helpers.items[record.helpers.count++] = thread;
    }
    output_.add(record);
}

bool TorchOperators::read_until(std::int64_t time_ns) {
    do {
        while (is_full()) retire_first();
        if (output_.should_pause()) return false;
    } while ((held_.empty() || held_.back().passed_ns < time_ns) && read());
    return true;
}

bool TorchOperators::read_ahead() {
    return first_number_ + held_.size() < read_limit_ && texts_.bytes() <= 2 * max_text_bytes && read();
}

bool TorchOperators::is_full() const {
    const std::size_t room = std::clamp(threads_.size() * held_for_each_thread, least_held, most_held);
    return held_.size() > room || texts_.bytes() > max_text_bytes;
}

TorchOperators::Operator* TorchOperators::parent_of(const Operator& child) {
    while (child.parent == no_parent && read_ahead()) continue;
    return child.parent == no_parent ? nullptr : &numbered(child.parent);
}

/// It is the thread's first operator to end after the moment, or one of that operator's ancestors.
TorchOperators::Operator* TorchOperators::innermost(HostMoment moment) {
    const auto is_before = [&](const Operator& held) { return held.passed_ns < moment.time_ns; };
    do {
        while (is_full()) retire_first();
    } while ((held_.empty() || is_before(held_.back())) && read());
    if (has_forgotten(moment)) return nullptr;
    // Most moments lie among the latest operators.
    auto from = held_.end();
    for (std::ptrdiff_t step = 16; from != held_.begin() && (from == held_.end() || !is_before(*from)); step *= 8)
        from -= std::min(step, from - held_.begin());
    const std::uint64_t first = first_number_ + (std::partition_point(from, held_.end(), is_before) - held_.begin());
    read_limit_ = first + look_ahead;

    while (!threads_.contains(moment.thread)) {
        if (!read_ahead()) return nullptr;
    }
    Fifo<std::uint64_t>& own = threads_[moment.thread].held;
    Operator* found = nullptr;
    for (std::size_t next = std::lower_bound(own.begin(), own.end(), first) - own.begin();
         found == nullptr || found->end_ns < moment.time_ns; ++next) {
        while (next == own.size()) {
            if (!read_ahead()) return nullptr;
        }
        found = &numbered(own[next]);
    }
    while (found != nullptr && (found->start_ns > moment.time_ns || found->end_ns < moment.time_ns))
        found = parent_of(*found);
    return found;
}

TorchOperators::Caller TorchOperators::add(HostMoment moment, const Work& work) {
    Operator* const found = innermost(moment);
    if (found == nullptr) {
        // It may lie in a long range, such as the user's own. That takes it when its row is made.
        if (work.is_kernel || work.times.device_ns != 0)
            unclaimed_.emplace(std::pair{moment.thread, moment.time_ns}, work);
        if (unclaimed_.size() > max_unclaimed) note_missing(unclaimed_.extract(unclaimed_.begin()).mapped());
        return {};
    }
    Caller caller{operator_span_ids + found->number, found->start_ns};
    if (found->level == step_level) {
        note_missing(work);
        return caller;
    }
    found->own += work.times;
    // torch_npu opens a range of its own around each launch. That has no inputs, but the operator around it has.
    const Operator* const with_inputs = found->text(TorchRange::input_shapes).empty() ? parent_of(*found) : found;
    caller.name = found->name;
    if (with_inputs != nullptr) caller.input_shapes = with_inputs->text(TorchRange::input_shapes);
    caller.call_stack = found->text(TorchRange::call_stack);
    return caller;
}

void TorchOperators::add_launch(HostMoment moment, std::uint64_t correlation_id) {
    Operator* const found = innermost(moment);
    if (found == nullptr) return;
    if (unused_launch_ == no_launch) {
        if (launches_.size() == most_held)
            return account_.note(core::reason::torch_limit, 1, {.detail = ranges_.path()});
        unused_launch_ = static_cast<std::uint32_t>(launches_.size());
        launches_.push_back({0, no_launch});
    }
    const std::uint32_t place = std::exchange(unused_launch_, launches_[unused_launch_].previous);
    launches_[place] = {correlation_id, std::exchange(found->last_launch, place)};
}

core::Name TorchOperators::owner_of_memory(HostMoment moment, bool is_queued) {
    const auto is_owner = [&](std::string_view name) {
        if (is_queued) return name.starts_with("aten") || name.starts_with("npu");
        return name != "empty_tensor" && name != "malloc_workspace";
    };
    const Operator* found = innermost(moment);
    while (found != nullptr && !is_owner(core::view(found->name))) found = parent_of(*found);
    return found == nullptr ? nullptr : found->name;
}

void TorchOperators::note_missing(const Work& work) {
    account_.note(core::reason::torch_op_missing, work.is_kernel ? 1 : 0, {work.device});
}

bool TorchOperators::drain() {
    while (!output_.should_pause()) {
        // An operator's parent decides where it belongs, so that is read first if it is near.
        while (held_.size() < look_ahead && !is_full() && read()) continue;
        if (!held_.empty()) {
            retire_first();
        } else if (!queue_.write_next()) {
            while (!unclaimed_.empty()) note_missing(unclaimed_.extract(unclaimed_.begin()).mapped());
            return false;
        }
    }
    return true;
}

void TorchOperators::emit_rows(bool is_last) {
    if (!output_.wants_rows()) return;
    core::BatchRef tables = output_.outlet().pool().make<npupipe_table>();
    core::BatchRef subjects = output_.outlet().pool().make<RowSubject>();
    rows_.write(*tables, is_last, subjects.get());
    output_.outlet().emit(std::move(subjects));
    output_.emit(std::move(tables));
}

void TorchOperators::claim_work(Operator& owner) {
    auto work = unclaimed_.lower_bound({owner.thread, owner.start_ns});
    while (work != unclaimed_.end() && work->first <= std::pair{owner.thread, owner.end_ns}) {
        owner.level == step_level ? note_missing(work->second) : owner.own += work->second.times;
        work = unclaimed_.erase(work);
    }
}

/// Children end before their parent, so they are the latest orphans of its thread.
TorchOperators::Times TorchOperators::adopt_children(const Operator& parent, std::vector<Orphan>& orphans) {
    Times children;
    for (; !orphans.empty() && orphans.back().start_ns >= parent.start_ns; orphans.pop_back())
        children += orphans.back().total;
    if (!orphans.empty() && orphans.back().last_start_ns >= parent.start_ns)
        account_.note(core::reason::self_time_inexact);
    return children;
}

void TorchOperators::add_orphan(const Operator& child, const Times& children) {
    const bool is_backward =
        child.parent == no_parent && (is_of_autograd(child.name) || backward_ends_ns_.contains(child.thread));
    std::vector<Orphan>& orphans = threads_[is_backward ? main_thread_ : child.thread].orphans;
    Times total = children;
    total += child.own;
    total.host_ns = child.end_ns - child.start_ns;
    orphans.push_back({child.start_ns, child.start_ns, total});
    if (orphans.size() < max_orphans) return;
    const auto half = orphans.begin() + max_orphans / 2;
    std::for_each(orphans.begin() + 1, half, [&](const Orphan& orphan) { orphans.front().total += orphan.total; });
    orphans.front().last_start_ns = std::prev(half)->start_ns;
    orphans.erase(orphans.begin() + 1, half);
}

void TorchOperators::write_row(const Operator& op, const Times& children) {
    namespace cell = core::cell;
    const std::int64_t host_ns = op.end_ns - op.start_ns;
    Row& row = rows_.add(RowSubject{op.start_ns, op.end_ns, op.own.devices | children.devices});
    row << cell::text(op.name) << op.text(TorchRange::input_shapes) << op.text(TorchRange::call_stack);
    for (const std::int64_t ns :
         {self_ns(host_ns, children), host_ns, op.own.device_ns, sum(op.own.device_ns, children.device_ns),
          op.own.ai_core_ns, sum(op.own.ai_core_ns, children.ai_core_ns)}) {
        row << cell::duration(ns);
    }
}

void TorchOperators::write_span(const Operator& op, const Times& children) {
    queue_.write_until(op.end_ns);
    npupipe_framework_detail& detail = output_.add_span(
        {op.start_ns, op.end_ns, operator_span_ids + op.number, op.name, level_names_[op.level], nullptr, op.thread},
        op.process);
    detail.input_types = output_.copy(op.text(TorchRange::input_types));
    detail.input_shapes = output_.copy(op.text(TorchRange::input_shapes));
    detail.call_stack = output_.copy(op.text(TorchRange::call_stack));
    detail.module_hierarchy = output_.copy(op.text(TorchRange::module_hierarchy));
    detail.extra_arguments = output_.copy(op.text(TorchRange::extra_arguments));
    detail.sequence = op.sequence;
    detail.forward_thread = op.forward_thread;
    detail.host_self_ns = self_ns(op.end_ns - op.start_ns, children);
    detail.device_self_ns = op.own.device_ns;
    detail.device_total_ns = sum(op.own.device_ns, children.device_ns);
    detail.ai_core_self_ns = op.own.ai_core_ns;
    detail.ai_core_total_ns = sum(op.own.ai_core_ns, children.ai_core_ns);

    for (std::uint32_t place = op.last_launch; place != no_launch; place = launches_[place].previous)
        ++detail.launch_count;
    if (detail.launch_count == 0) return;
    const std::span<std::uint64_t> ids = output_.room_for_ids(detail.launch_count);
    detail.launches = ids.data();
    std::uint32_t place = op.last_launch;
    for (auto id = ids.rbegin(); id != ids.rend(); ++id) {
        *id = launches_[place].correlation_id;
        const std::uint32_t previous = launches_[place].previous;
        launches_[place].previous = std::exchange(unused_launch_, place);
        place = previous;
    }
}

void TorchOperators::retire_first() {
    Operator& first = held_.front();
    Thread& thread = threads_[first.thread];
    claim_work(first);
    const Times children = adopt_children(first, thread.orphans);
    add_orphan(first, children);
    if (output_.wants_rows() && first.level != step_level) write_row(first, children);
    if (output_.wants_spans()) write_span(first, children);
    if (first.number % RowWindow::max_rows == RowWindow::max_rows - 1) emit_rows(false);

    forgotten_until_ns_ = first.passed_ns;
    for (SharedTexts::Text text : first.texts) texts_.release(text);
    thread.held.pop_front();
    if (!thread.roots.empty() && thread.roots.front() == first_number_) thread.roots.pop_front();
    if (thread.held.empty() && threads_.size() > max_threads) threads_.erase(first.thread);
    held_.pop_front();
    ++first_number_;
}

}  // namespace npupipe::actors
