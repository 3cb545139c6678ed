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

}  // namespace

void TorchOperators::Times::operator+=(const Times& other) {
    *this = {sum(host_ns, other.host_ns), sum(device_ns, other.device_ns), sum(ai_core_ns, other.ai_core_ns),
             devices | other.devices};
}

TorchOperators::TorchOperators(TorchFile ranges, core::Names& names, core::Account& account)
    : ranges_{std::move(ranges)}, names_{names}, account_{account}, rows_{names, operator_details_table} {}

bool TorchOperators::read() {
    const std::optional<TorchRange> range = ranges_.next_range();
    if (!range) return false;
    account_.in += 1;
    account_.consumed += 1;
    core::Name name = names_.try_intern(range->name);
    if (name == nullptr) {
        name = names_.intern("(too many names)");
        account_.note(core::reason::name_limit);
    }
    const std::uint64_t number = first_number_ + held_.size();
    if (number == 0) main_thread_ = range->thread;
    const std::int64_t passed_ns =
        std::max(range->end_ns, held_.empty() ? forgotten_until_ns_ : held_.back().passed_ns);
    held_.push_back({range->start_ns, range->end_ns, passed_ns, range->thread, name,
                     texts_.acquire(range->input_shapes), texts_.acquire(range->call_stack)});

    Thread& thread = threads_[range->thread];
    for (; !thread.roots.empty() && numbered(thread.roots.back()).start_ns >= range->start_ns; thread.roots.pop_back())
        numbered(thread.roots.back()).parent = number;
    thread.roots.push_back(number);
    thread.held.push_back(number);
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
    const std::uint64_t first =
        first_number_ + (std::partition_point(held_.begin(), held_.end(), is_before) - held_.begin());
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
    if (step_number(core::view(found->name))) {
        note_missing(work);
        return {};
    }
    found->own += work.times;
    // torch_npu opens a range of its own around each launch. That has no inputs, but the operator around it has.
    const Operator* const with_inputs = found->input_shapes == nullptr ? parent_of(*found) : found;
    return {found->name, SharedTexts::view(with_inputs == nullptr ? nullptr : with_inputs->input_shapes),
            SharedTexts::view(found->call_stack)};
}

void TorchOperators::note_missing(const Work& work) {
    account_.note(core::reason::torch_op_missing, work.is_kernel ? 1 : 0, {work.device});
}

bool TorchOperators::drain() {
    for (std::size_t i = 0; i < RowWindow::max_rows; ++i) {
        // An operator's parent decides where it belongs, so that is read first if it is near.
        while (held_.size() < look_ahead && !is_full() && read()) continue;
        if (held_.empty()) {
            while (!unclaimed_.empty()) note_missing(unclaimed_.extract(unclaimed_.begin()).mapped());
            return false;
        }
        retire_first();
    }
    return true;
}

void TorchOperators::emit(core::Outlet& outlet, bool is_last) {
    core::BatchRef tables = outlet.pool().make<npupipe_table>();
    core::BatchRef subjects = outlet.pool().make<RowSubject>();
    rows_.write(*tables, is_last, subjects.get());
    outlet.emit(std::move(subjects));
    account_.created += tables->size();
    outlet.emit(std::move(tables));
}

void TorchOperators::claim_work(Operator& owner, bool is_step) {
    auto work = unclaimed_.lower_bound({owner.thread, owner.start_ns});
    while (work != unclaimed_.end() && work->first <= std::pair{owner.thread, owner.end_ns}) {
        is_step ? note_missing(work->second) : owner.own += work->second.times;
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
    const bool is_backward = child.parent == no_parent && core::view(child.name).starts_with("autograd::engine::");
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

void TorchOperators::retire_first() {
    namespace cell = core::cell;
    Operator& first = held_.front();
    Thread& thread = threads_[first.thread];
    const bool is_step = step_number(core::view(first.name)).has_value();
    claim_work(first, is_step);
    const Times children = adopt_children(first, thread.orphans);
    add_orphan(first, children);
    if (!is_step) {
        const std::int64_t host_ns = first.end_ns - first.start_ns;
        Row row{RowSubject{first.start_ns, first.end_ns, first.own.devices | children.devices}};
        row << cell::text(first.name) << std::string{SharedTexts::view(first.input_shapes)}
            << std::string{SharedTexts::view(first.call_stack)};
        for (const std::int64_t ns : {host_ns - std::clamp<std::int64_t>(children.host_ns, 0, host_ns), host_ns,
                                      first.own.device_ns, sum(first.own.device_ns, children.device_ns),
                                      first.own.ai_core_ns, sum(first.own.ai_core_ns, children.ai_core_ns)}) {
            row << cell::duration(ns);
        }
        rows_.add(std::move(row));
    }

    forgotten_until_ns_ = first.passed_ns;
    texts_.release(first.input_shapes);
    texts_.release(first.call_stack);
    thread.held.pop_front();
    if (!thread.roots.empty() && thread.roots.front() == first_number_) thread.roots.pop_front();
    if (thread.held.empty() && threads_.size() > max_threads) threads_.erase(first.thread);
    held_.pop_front();
    ++first_number_;
}

}  // namespace npupipe::actors
