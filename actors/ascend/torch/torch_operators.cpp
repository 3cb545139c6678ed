#include "torch/torch_operators.hpp"

#include <algorithm>

#include "support/nearly_sorted.hpp"
#include "table/operator_details.hpp"

namespace npupipe::actors {
namespace {

/// Only corrupt times can overflow, and then wrap around.
std::int64_t sum(std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

void add_text(Row& row, SharedTexts::Text text) {
    const core::Name interned = text == nullptr ? nullptr : text->second.interned;
    interned != nullptr ? row << core::cell::text(interned) : row << SharedTexts::view(text);
}

std::int64_t self_ns(std::int64_t host_ns, std::int64_t children_ns) {
    return host_ns - std::clamp<std::int64_t>(children_ns, 0, host_ns);
}

}  // namespace

void TorchOperators::Times::operator+=(const Times& other) {
    *this = {sum(device_ns, other.device_ns), sum(ai_core_ns, other.ai_core_ns), devices | other.devices};
}

void TorchOperators::Totals::operator+=(const Totals& other) {
    Times::operator+=(other);
    host_ns = sum(host_ns, other.host_ns);
}

TorchOperators::TorchOperators(TorchFile ranges, TorchFile queue, TorchOutput& output)
    : ranges_{std::move(ranges)},
      queue_{std::move(queue), output},
      output_{output},
      account_{output.outlet().account()},
      level_names_{output.outlet().names().intern("torch"), output.outlet().names().intern("range"),
                   output.outlet().names().intern("step")},
      sites_{output},
      rows_{output.outlet().names(), operator_details_table} {}

[[gnu::flatten, gnu::noinline]] bool TorchOperators::read() {
    const TorchRange* const range = ranges_.next_range();
    if (range == nullptr) return false;
    account_.in += 1;
    account_.consumed += 1;
    const std::uint64_t number = first_number_ + held_.size();
    if (number == 0) main_thread_ = range->thread;
    CallSite& site = sites_.acquire(*range);
    const std::int64_t passed_ns =
        std::max(range->end_ns, held_.empty() ? forgotten_until_ns_ : held_.back().passed_ns);
    const Operator& added =
        held_.push_back({number, range->start_ns, range->end_ns, passed_ns, range->sequence, &site});
    if (site.level == CallSite::range_level) report_range(added);
    if (site.is_of_autograd &&
        (backward_ends_ns_.size() < TorchUserRange::max_helpers || backward_ends_ns_.contains(site.thread)))
        backward_ends_ns_[site.thread] = added.end_ns;

    Thread& thread = threads_[site.thread];
    for (; !thread.roots.empty() && numbered(thread.roots.back()).start_ns >= added.start_ns; thread.roots.pop_back())
        numbered(thread.roots.back()).to_parent = static_cast<std::uint32_t>(number - thread.roots.back());
    thread.roots.push_back(number);
    thread.held.push_back(number);
    return true;
}

/// It goes out at once, and not with its span, while the analyses still know its kernels one by one.
[[gnu::noinline]] void TorchOperators::report_range(const Operator& range) {
    TorchUserRange record{{range.start_ns}, range.end_ns, range.site->name, range.site->thread};
    for (const auto& [thread, end_ns] : backward_ends_ns_) {
        if (range.site->thread == main_thread_ && thread != main_thread_ && end_ns >= range.start_ns)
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
    return first_number_ + held_.size() < read_limit_ && sites_.text_bytes() <= 2 * max_text_bytes && read();
}

bool TorchOperators::is_full() const {
    const std::size_t room = std::clamp(threads_.size() * held_for_each_thread, least_held, most_held);
    return held_.size() > room || sites_.text_bytes() > max_text_bytes;
}

TorchOperators::Operator* TorchOperators::parent_of(const Operator& child) {
    while (child.to_parent == 0 && read_ahead()) continue;
    return child.to_parent == 0 ? nullptr : &numbered(child.number + child.to_parent);
}

/// It is the thread's first operator to end after the moment, or one of that operator's ancestors.
TorchOperators::Operator* TorchOperators::innermost(HostMoment moment) {
    do {
        while (is_full()) retire_first();
    } while (ends_before(moment.time_ns) && read());
    if (has_forgotten(moment)) return nullptr;
    const auto known = threads_.find(moment.thread);
    const std::uint64_t hint =
        known == threads_.end() ? 0 : std::max(known->second.found, first_number_) - first_number_;
    const auto is_before = [&](std::size_t i) { return held_[i].passed_ns < moment.time_ns; };
    const std::uint64_t first = first_number_ + partition_point_near(held_.size(), hint, is_before);
    read_limit_ = first + look_ahead;

    while (!threads_.contains(moment.thread)) {
        if (!read_ahead()) return nullptr;
    }
    Thread& thread = threads_[moment.thread];
    const Fifo<std::uint64_t>& own = thread.held;
    thread.found = first;
    thread.hint = partition_point_near(own.size(), thread.hint, [&](std::size_t i) { return own[i] < first; });
    Operator* found = nullptr;
    for (std::size_t next = thread.hint; found == nullptr || found->end_ns < moment.time_ns; ++next) {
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
    if (found->site->level == CallSite::step_level) {
        note_missing(work);
        return caller;
    }
    found->own += work.times;
    // torch_npu opens a range of its own around each launch. That has no inputs, but the operator around it has.
    const Operator* const with_inputs = found->site->text(TorchRange::input_shapes).empty() ? parent_of(*found) : found;
    caller.name = found->site->name;
    if (with_inputs != nullptr) caller.input_shapes = with_inputs->site->texts[TorchRange::input_shapes];
    caller.call_stack = found->site->texts[TorchRange::call_stack];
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
    while (found != nullptr && !is_owner(core::view(found->site->name))) found = parent_of(*found);
    return found == nullptr ? nullptr : found->site->name;
}

[[gnu::noinline]] void TorchOperators::note_missing(const Work& work) {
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

[[gnu::noinline]] void TorchOperators::emit_rows(bool is_last) {
    if (!output_.wants_rows()) return;
    core::BatchRef tables = output_.outlet().pool().make<npupipe_table>();
    core::BatchRef subjects = output_.outlet().pool().make<RowSubject>();
    rows_.write(*tables, is_last, subjects.get());
    output_.outlet().emit(std::move(subjects));
    output_.emit(std::move(tables));
}

void TorchOperators::claim_work(Operator& owner) {
    const CallSite& site = *owner.site;
    auto work = unclaimed_.lower_bound({site.thread, owner.start_ns});
    while (work != unclaimed_.end() && work->first <= std::pair{site.thread, owner.end_ns}) {
        site.level == CallSite::step_level ? note_missing(work->second) : owner.own += work->second.times;
        work = unclaimed_.erase(work);
    }
}

/// Children end before their parent, so they are the latest orphans of its thread.
TorchOperators::Totals TorchOperators::adopt_children(const Operator& parent, std::vector<Orphan>& orphans) {
    Totals children;
    for (; !orphans.empty() && orphans.back().start_ns >= parent.start_ns; orphans.pop_back())
        children += orphans.back().total;
    if (!orphans.empty() && orphans.back().last_start_ns >= parent.start_ns)
        account_.note(core::reason::self_time_inexact);
    return children;
}

void TorchOperators::add_orphan(const Operator& child, const Totals& children) {
    const CallSite& site = *child.site;
    const bool is_backward = child.to_parent == 0 && (site.is_of_autograd || backward_ends_ns_.contains(site.thread));
    std::vector<Orphan>& orphans = threads_[is_backward ? main_thread_ : site.thread].orphans;
    Totals total = children;
    total += Totals{child.own};
    total.host_ns = child.end_ns - child.start_ns;
    orphans.push_back({child.start_ns, child.start_ns, total});
    if (orphans.size() < max_orphans) return;
    const auto half = orphans.begin() + max_orphans / 2;
    std::for_each(orphans.begin() + 1, half, [&](const Orphan& orphan) { orphans.front().total += orphan.total; });
    orphans.front().last_start_ns = std::prev(half)->start_ns;
    orphans.erase(orphans.begin() + 1, half);
}

void TorchOperators::write_row(const Operator& op, const Totals& children) {
    namespace cell = core::cell;
    const std::int64_t host_ns = op.end_ns - op.start_ns;
    Row& row = rows_.add(RowSubject{op.start_ns, op.end_ns, op.own.devices | children.devices});
    row << cell::text(op.site->name);
    add_text(row, op.site->texts[TorchRange::input_shapes]);
    add_text(row, op.site->texts[TorchRange::call_stack]);
    for (const std::int64_t ns :
         {self_ns(host_ns, children.host_ns), host_ns, op.own.device_ns, sum(op.own.device_ns, children.device_ns),
          op.own.ai_core_ns, sum(op.own.ai_core_ns, children.ai_core_ns)}) {
        row << cell::duration(ns);
    }
}

void TorchOperators::write_span(const Operator& op, const Totals& children) {
    const CallSite& site = *op.site;
    const npupipe_span span{op.start_ns, op.end_ns,  operator_span_ids + op.number, site.name, level_names_[site.level],
                            nullptr,     site.thread};
    if (!output_.wants_details()) {
        output_.add_bare_span(span);
        return;
    }
    queue_.write_until(op.end_ns);
    npupipe_framework_detail& detail = output_.add_span(span, site.process);
    detail.input_types = output_.copy(site.texts[TorchRange::input_types]);
    detail.input_shapes = output_.copy(site.texts[TorchRange::input_shapes]);
    detail.call_stack = output_.copy(site.texts[TorchRange::call_stack]);
    detail.module_hierarchy = output_.copy(site.texts[TorchRange::module_hierarchy]);
    detail.extra_arguments = output_.copy(site.texts[TorchRange::extra_arguments]);
    detail.sequence = op.sequence;
    detail.forward_thread = site.forward_thread;
    detail.host_self_ns = self_ns(op.end_ns - op.start_ns, children.host_ns);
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

[[gnu::flatten, gnu::noinline]] void TorchOperators::retire_first() {
    Operator& first = held_.front();
    Thread& thread = threads_[first.site->thread];
    claim_work(first);
    const Totals children = adopt_children(first, thread.orphans);
    add_orphan(first, children);
    if (output_.wants_rows() && first.site->level != CallSite::step_level) write_row(first, children);
    if (output_.wants_spans()) write_span(first, children);
    if (first.number % RowWindow::max_rows == RowWindow::max_rows - 1) emit_rows(false);

    forgotten_until_ns_ = first.passed_ns;
    thread.held.pop_front();
    if (thread.hint > 0) --thread.hint;
    if (!thread.roots.empty() && thread.roots.front() == first_number_) thread.roots.pop_front();
    if (thread.held.empty() && threads_.size() > max_threads) threads_.erase(first.site->thread);
    sites_.release(*first.site);
    held_.pop_front();
    ++first_number_;
}

}  // namespace npupipe::actors
