#include "memory/torch_memory_tables.hpp"

#include "support/saturated_sum.hpp"
#include "table/torch_memory.hpp"

namespace npupipe::actors {
namespace {

npupipe_cell unless_unknown(std::int64_t value) { return value == -1 ? npupipe_cell{} : cell::integer(value); }
npupipe_cell instant_unless_zero(std::int64_t ns) { return ns == 0 ? npupipe_cell{} : cell::instant(ns); }

AllocatorTotals totals_after(const Allocation& change) {
    return {static_cast<std::int64_t>(change.total_allocated), static_cast<std::int64_t>(change.total_reserved), -1};
}

}  // namespace

TorchMemoryTables::TorchMemoryTables(core::Names& names)
    : pta_{names.intern("PTA")},
      workspace_{names.intern("WORKSPACE")},
      engine_{names.intern("GE")},
      both_{names.intern("PTA+GE")},
      uses_{names, torch_memory_record_table},
      lives_{names, torch_operator_memory_table} {}

void TorchMemoryTables::add(const TorchMemoryUse& use) {
    while (!engine_uses_.empty() && engine_uses_.front().at.time_ns < use.at.time_ns) take_first_of_engine();
    if (use.is_workspace) return add_row(workspace_, use);
    Latest& latest = latest_[use.at.device];
    latest.torch = use;
    add_row(pta_, use);
    add_sum(use, latest.engine);
}

void TorchMemoryTables::add_of_engine(const Allocation& change) {
    if (engine_uses_.size() == max_waiting) take_first_of_engine();
    engine_uses_.push_back({change.at, totals_after(change), -1});
    for (std::size_t i = engine_uses_.size() - 1; i > 0 && engine_uses_[i - 1].at.time_ns > change.at.time_ns; --i)
        std::swap(engine_uses_[i - 1], engine_uses_[i]);
}

void TorchMemoryTables::take_first_of_engine() {
    const TorchMemoryUse use = engine_uses_.front();
    engine_uses_.pop_front();
    Latest& latest = latest_[use.at.device];
    latest.engine = use;
    add_row(engine_, use);
    TorchMemoryUse counted = use;
    counted.totals.active = 0;
    add_sum(counted, latest.torch);
}

void TorchMemoryTables::add_row(core::Name component, const TorchMemoryUse& use) {
    if (use.at.is_hidden) return;
    uses_.add_row({cell::text(component), cell::instant(use.at.time_ns), cell::integer(use.totals.allocated),
                   cell::integer(use.totals.reserved), unless_unknown(use.totals.active), unless_unknown(use.stream),
                   cell::integer(use.at.device)});
}

/// The graph engine has no active memory, and no stream.
void TorchMemoryTables::add_sum(const TorchMemoryUse& use, const TorchMemoryUse& other) {
    TorchMemoryUse sum = use;
    sum.totals.allocated = saturated_sum(use.totals.allocated, other.totals.allocated);
    sum.totals.reserved = saturated_sum(use.totals.reserved, other.totals.reserved);
    if (other.totals.active > 0) sum.totals.active = other.totals.active;
    if (use.stream == -1) sum.stream = other.stream;
    add_row(both_, sum);
}

void TorchMemoryTables::add_of_engine(const Allocation& taken, const Allocation* released) {
    TorchAllocation life{.at = taken.at,
                         .op_name = taken.op_name,
                         .bytes = taken.bytes,
                         .at_allocation = totals_after(taken),
                         .at_release = {-1, -1, -1},
                         .stream = -1};
    if (released != nullptr) {
        life.at.is_hidden &= released->at.is_hidden;
        life.released_ns = released->at.time_ns;
        life.at_release = totals_after(*released);
    }
    engine_lives_.add(life);
}

void TorchMemoryTables::add_row(const TorchAllocation& life, core::Name component) {
    if (life.at.is_hidden) return;
    const auto until = [&](std::int64_t ns) { return duration_if(ns != 0, ns - life.at.time_ns); };
    lives_.add_row({cell::text(life.op_name), cell::integer(life.bytes), cell::instant(life.at.time_ns),
                    instant_unless_zero(life.released_ns), instant_unless_zero(life.reusable_ns),
                    until(life.released_ns), until(life.reusable_ns), cell::integer(life.at_allocation.allocated),
                    cell::integer(life.at_allocation.reserved), unless_unknown(life.at_allocation.active),
                    unless_unknown(life.at_release.allocated), unless_unknown(life.at_release.reserved),
                    unless_unknown(life.at_release.active), unless_unknown(life.stream), cell::integer(life.at.device),
                    cell::text(component)});
}

void TorchMemoryTables::write(core::Batch& tables, bool is_last) {
    constexpr std::size_t rows_in_piece = 2048;
    while (is_last && !engine_uses_.empty() && uses_.row_count() < rows_in_piece) take_first_of_engine();
    for (const TorchAllocation& life : engine_lives_.read(listed_lives_, is_last ? rows_in_piece : 0)) {
        add_row(life, engine_);
        ++listed_lives_;
    }
    uses_.move_to(tables, is_last && !has_more());
    lives_.move_to(tables, is_last && !has_more());
}

}  // namespace npupipe::actors
