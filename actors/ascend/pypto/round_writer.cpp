#include "pypto/round_writer.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "pypto/stage_times.hpp"

namespace npupipe::actors {
namespace {

constexpr std::size_t batch_records = 1024;

/// A wait is stamped before it blocks, and its end is not. It has ended by the next stamp, or by the task's end.
std::int64_t sync_wait_bound_ns(std::span<const npupipe_sync> syncs, const CoreRun& run) {
    const auto within = [&](std::int64_t ns) { return std::clamp(ns, run.start_ns, run.end_ns); };
    std::int64_t total_ns = 0;
    for (std::size_t i = 0; i < syncs.size(); ++i) {
        if (syncs[i].is_wait == 0) continue;
        total_ns += within(i + 1 < syncs.size() ? syncs[i + 1].time_ns : run.end_ns) - within(syncs[i].time_ns);
    }
    return total_ns;
}

void add_run(npupipe_core_task& record, const CoreRun& run, core::Arena& arena) {
    const std::span syncs{arena.copy<npupipe_sync>(run.syncs), run.syncs.size()};
    std::stable_sort(syncs.begin(), syncs.end(), [](const auto& a, const auto& b) { return a.time_ns < b.time_ns; });
    record.syncs = syncs.data();
    record.sync_count = static_cast<std::uint32_t>(syncs.size());
    record.sync_wait_ns = sync_wait_bound_ns(syncs, run);
    record.flags |= NPUPIPE_CORE_TASK_TIMED;
    record.core = run.core.index;
    record.core_type = run.core.type;
    record.device_task = run.device_task;
    record.task_id = run.task_id;
    if (run.leaf != NPUPIPE_NONE) record.leaf = run.leaf;
}

std::vector<LeafName> leaf_names_of(const LinkedRound& round) {
    std::set<std::uint32_t> seen;
    std::vector<LeafName> names;
    for (const LinkedRound::Node* node : round.nodes()) {
        if (node->task == nullptr || node->task->name == nullptr || node->run == nullptr) continue;
        const std::uint32_t leaf = node->run->leaf != NPUPIPE_NONE ? node->run->leaf : node->task->leaf;
        if (leaf != NPUPIPE_NONE && seen.insert(leaf).second) names.push_back({leaf, node->task->name});
    }
    return names;
}

}  // namespace

void RoundWriter::begin(const CoreDevice& device, std::shared_ptr<const Topology> topology,
                        std::vector<CoreReading> readings) {
    device_ = device;
    topology_ = std::move(topology);
    readings_ = std::move(readings);
}

void RoundWriter::add(std::vector<Round> rounds, std::vector<Core> idle_cores) {
    queue_.insert(queue_.end(), std::move_iterator{rounds.begin()}, std::move_iterator{rounds.end()});
    idle_cores_ = std::move(idle_cores);
}

bool RoundWriter::write() {
    if (!round_ || written_ == round_->nodes().size()) {
        round_.reset();
        first_id_ += std::exchange(written_, 0);
        if (queue_.empty()) return false;
        begin_round();
        return true;
    }
    core::BatchRef batch = outlet_.pool().make<npupipe_core_task>();
    while (written_ < round_->nodes().size() && batch->size() < batch_records) {
        batch->append(record_of(*round_->nodes()[written_++], batch->arena()));
    }
    outlet_.account().created += batch->size();
    outlet_.emit(std::move(batch));
    return true;
}

void RoundWriter::begin_round() {
    number_ = queue_.front().number;
    round_.emplace(std::move(queue_.front()), topology_.get(), idle_cores_, outlet_.account());
    queue_.pop_front();

    core::BatchRef batch = outlet_.pool().make<CoreRound>();
    CoreRound& summary = batch->append(round_->summary(device_));
    summary.cores = {batch->arena().copy(summary.cores), summary.cores.size()};
    summary.source = batch->arena().copy<CoreDevice>({&device_, 1});
    const std::vector<Stage> stages = stages_of(round_->stamps());
    const std::span<CoreStage> listed = batch->arena().allocate<CoreStage>(stages.size());
    std::transform(stages.begin(), stages.end(), listed.begin(), [&](const Stage& stage) {
        return CoreStage{outlet_.names().intern(stage.lane_name()), outlet_.names().intern(stage.name()),
                         stage.stamp.device_task, stage.start_ns, stage.stamp.end_ns};
    });
    summary.stages = listed;
    const std::vector<LeafName> names = leaf_names_of(*round_);
    summary.leaf_names = {batch->arena().copy<LeafName>(names), names.size()};
    summary.figures = stage_figures(stages);
    outlet_.account().created += 1;
    outlet_.emit(std::move(batch));
}

npupipe_core_task RoundWriter::record_of(const LinkedRound::Node& node, core::Arena& arena) {
    npupipe_core_task record{
        .start_ns = node.start_ns,
        .end_ns = node.end_ns,
        .wait_ns = node.wait_ns,
        .id = first_id_ + node.position,
        .flags = (device_.is_anchored ? unsigned{NPUPIPE_CORE_TASK_ANCHORED} : 0U) |
                 (node.is_critical ? unsigned{NPUPIPE_CORE_TASK_CRITICAL} : 0U),
        .device = device_.id,
        .core = NPUPIPE_NONE,
        .round = number_,
        .leaf = NPUPIPE_NONE,
        .wrap = NPUPIPE_NONE,
    };
    if (const Topology::Task* task = node.task) {
        successors_.clear();
        round_->add_successors(node, first_id_, successors_);
        record.successors = arena.copy<std::uint64_t>(successors_);
        record.successor_count = static_cast<std::uint32_t>(successors_.size());
        record.flags |= NPUPIPE_CORE_TASK_LINKED;
        record.ready_ns = node.ready_ns;
        record.schedule_wait_ns = node.schedule_wait_ns();
        record.leaf_hash = task->leaf_hash;
        record.core_type =
            task->is_hub() ? NPUPIPE_CORE_HUB : core_type_of(task->core_type).value_or(NPUPIPE_CORE_OTHER);
        record.device_task = task->device_task;
        record.task_id = task->task_id;
        record.leaf = task->leaf;
        record.wrap = task->wrap;
    }
    if (node.run == nullptr) return record;

    add_run(record, *node.run, arena);
    if (node.run->counters != NPUPIPE_NONE) {
        const wire::CoreCounters& read = readings_[node.run->counters].entry;
        npupipe_counters counters{
            .cycles = read.cycles, .elapsed_ns = node.end_ns - node.start_ns, .records = 1, .is_main = 1};
        std::copy(read.values.begin(), read.values.end(), counters.values);
        record.counters = arena.copy<npupipe_counters>({&counters, 1});
    }
    return record;
}

}  // namespace npupipe::actors
