#include "sim/truth_queue.hpp"

#include "sim/metadata.hpp"

namespace npupipe::sim {
namespace {

/// A kernel that nothing describes is its own operator, if its launch record names it. An XPU's tasks have none.
std::string_view op_name_of(const Task& task) {
    if (task.operation->kind == Kind::xpu) return {};
    return (task.description == Description::none ? task.operation->kernel_name : task.operation->op_name).text;
}

std::string_view kernel_type_of(const Task& task, bool detailed) {
    const Operation& operation = *task.operation;
    if (detailed && task.transfer != nullptr && operation.is_kernel()) return "COMMUNICATION";
    if (operation.kind == Kind::xpu || (detailed && !op_name_of(task).empty())) return operation.core.name;
    // An FFTS+ task goes by the type of its sub-task.
    if (operation.kind == Kind::ffts_transfers) return "SDMA";
    return operation.kind == Kind::ffts_plus ? "AIC" : operation.task_type.name;
}

}  // namespace

TruthQueue::TruthQueue(const Scenario& scenario, TruthSink* sink)
    : sink_{sink},
      host_clock_{host_clock(scenario)},
      detailed_{scenario.level > 0},
      chip_{chip_named(scenario.chip)},
      nameless_{scenario.faults.no_dictionaries} {}

bool TruthQueue::is_tracked(const Task& task) const {
    return (chip_.hwts && task.copies_from_host()) ||
           (chip_.ai_cpu_in_ts_track && task.operation->kind == Kind::ai_cpu);
}

TruthQueue::Row& TruthQueue::open(const Task& task, const Clock& clock, Time start) {
    // Nothing tells the order of two tasks that start in one tick, if they are in two files.
    auto place = rows_.end();
    const auto comes_after = [&](const Row& row) {
        const bool is_after = row.task.device > task.device ||
                              (row.task.device == task.device && is_tracked(task) && !is_tracked(row.task));
        return is_after && row.clock->unix_ns(row.start) == clock.unix_ns(start);
    };
    while (task.operation->kind != Kind::xpu && place != rows_.begin() && comes_after(*std::prev(place))) --place;
    return *rows_.insert(place, Row{task, &clock, start});
}

void TruthQueue::close(Row& row, const Task& task) {
    row.closed = true;
    row.task.touched = task.touched;
    if (task.operation->kind != Kind::xpu) ++tasks_done_;
}

void TruthQueue::release() {
    for (; !rows_.empty() && is_final(rows_.front()); rows_.pop_front()) send(rows_.front());
}

void TruthQueue::release_ended() {
    for (; !rows_.empty(); rows_.pop_front()) send(rows_.front());
}

void TruthQueue::send(const Row& row) const {
    if (sink_ == nullptr || !row.end) return;
    const Task& task = row.task;
    const bool is_tracked_copy = task.copies_from_host() && is_tracked(task);
    sink_->on_task({
        .device = static_cast<std::uint32_t>(task.device & wire::device_number_mask),
        .stream = task.stream,
        .task_id = task.id,
        .kernel_name = is_tracked_copy ? "MemcopyAsync" : task.operation->kernel_name.text,
        .kernel_type = is_tracked_copy ? "other" : kernel_type_of(task, detailed_),
        .op_name = op_name_of(task),
        .start_ns = row.clock->unix_ns(row.start),
        .end_ns = row.clock->unix_ns(*row.end),
        .launch_ns = host_clock_.unix_ns(task.launched),
        .model = task.is_in_model ? task.model : no_model,
        .replay = task.replay,
        .collective = task.transfer != nullptr && task.transfer->is_master ? task.index : 0,
        .mark = task.operation->kind == Kind::mark ? std::optional{task.mark} : std::nullopt,
        .gap = task.gap,
        .place = task.place,
        .is_xpu = task.operation->kind == Kind::xpu,
        .touched = task.touched || task.call->touched || nameless_ || !is_final(row),
    });
}

}  // namespace npupipe::sim
