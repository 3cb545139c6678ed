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
    *this = {sum(host_ns, other.host_ns), sum(device_ns, other.device_ns), sum(ai_core_ns, other.ai_core_ns)};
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
    const std::int64_t passed_ns = held_.empty() ? range->end_ns : std::max(range->end_ns, held_.back().passed_ns);
    held_.push_back({range->start_ns, range->end_ns, passed_ns, range->thread, name, std::string{range->input_shapes},
                     std::string{range->call_stack}});
    text_bytes_ += range->input_shapes.size() + range->call_stack.size();
    return true;
}

TorchOperators::Operator* TorchOperators::around(HostMoment moment) {
    const auto is_before = [&](const Operator& held) { return held.passed_ns < moment.time_ns; };
    const auto is_full = [this] { return held_.size() > max_held || text_bytes_ > max_text_bytes; };
    do {
        while (is_full()) retire_first();
    } while ((held_.empty() || is_before(held_.back())) && read());

    const std::ptrdiff_t first = std::partition_point(held_.begin(), held_.end(), is_before) - held_.begin();
    for (std::ptrdiff_t i = first; i < first + reach; ++i) {
        if (i == std::ssize(held_) && (text_bytes_ > 2 * max_text_bytes || !read())) break;
        Operator& held = held_[i];
        if (held.thread != moment.thread || held.start_ns > moment.time_ns || held.end_ns < moment.time_ns) continue;
        return step_number(core::view(held.name)) ? nullptr : &held;
    }
    return nullptr;
}

bool TorchOperators::drain() {
    for (std::size_t i = 0; i < RowWindow::max_rows; ++i) {
        if (held_.empty() && !read()) return false;
        retire_first();
    }
    return true;
}

void TorchOperators::emit(core::Outlet& outlet, bool is_last) {
    core::BatchRef tables = outlet.pool().make<npupipe_table>();
    rows_.write(*tables, is_last);
    account_.created += tables->size();
    outlet.emit(std::move(tables));
}

/// Children end before their parent, so they are the latest orphans of its thread.
TorchOperators::Times TorchOperators::adopt_children(const Operator& parent) {
    if (orphans_.size() == max_threads && !orphans_.contains(parent.thread)) orphans_.erase(orphans_.begin());
    std::vector<Orphan>& orphans = orphans_[parent.thread];
    Times children;
    for (; !orphans.empty() && orphans.back().start_ns >= parent.start_ns; orphans.pop_back())
        children += orphans.back().total;
    if (!orphans.empty() && orphans.back().last_start_ns >= parent.start_ns)
        account_.note(core::reason::self_time_inexact);

    Times total = children;
    total += parent.own;
    total.host_ns = parent.end_ns - parent.start_ns;
    orphans.push_back({parent.start_ns, parent.start_ns, total});
    if (orphans.size() == max_orphans) {
        const auto half = orphans.begin() + max_orphans / 2;
        std::for_each(orphans.begin() + 1, half, [&](const Orphan& orphan) { orphans.front().total += orphan.total; });
        orphans.front().last_start_ns = std::prev(half)->start_ns;
        orphans.erase(orphans.begin() + 1, half);
    }
    return children;
}

void TorchOperators::retire_first() {
    namespace cell = core::cell;
    Operator& first = held_.front();
    text_bytes_ -= first.input_shapes.size() + first.call_stack.size();
    forgotten_until_ns_ = first.passed_ns;
    const Times children = adopt_children(first);
    if (!step_number(core::view(first.name))) {
        const std::int64_t host_ns = first.end_ns - first.start_ns;
        Row row{first.start_ns};
        row << cell::text(first.name) << std::move(first.input_shapes) << std::move(first.call_stack);
        for (const std::int64_t ns : {host_ns - std::clamp<std::int64_t>(children.host_ns, 0, host_ns), host_ns,
                                      first.own.device_ns, sum(first.own.device_ns, children.device_ns),
                                      first.own.ai_core_ns, sum(first.own.ai_core_ns, children.ai_core_ns)}) {
            row << cell::duration(ns);
        }
        rows_.add(std::move(row));
    }
    held_.pop_front();
}

}  // namespace npupipe::actors
