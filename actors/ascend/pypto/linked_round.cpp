#include "pypto/linked_round.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <set>

#include "support/saturated_sum.hpp"

namespace npupipe::actors {
namespace {

/// A round with less than this share of a large topology is not linked, which keeps the work linear in the input.
constexpr std::size_t sparsest = 100;
constexpr std::size_t small_topology = 1000;

/// Cube cores come first, and then the vector cores. So each index below one in use was in use too.
/// Returns whether that has made the list certain.
bool add_unseen_cores(std::set<Core>& cores) {
    std::uint32_t first_vector = NPUPIPE_NONE;
    std::uint32_t end = 0;
    std::uint32_t cubes = 0;
    for (const Core& core : cores) {
        if (core.type == NPUPIPE_CORE_AI_CPU) continue;
        end = core.index + 1;
        if (core.type == NPUPIPE_CORE_AIC) cubes = end;
        if (core.type == NPUPIPE_CORE_AIV) first_vector = std::min(first_vector, core.index);
    }
    if (cubes > first_vector) return false;  // not that layout
    // Where the two kinds meet, the block count shows. One core of each is taken as it is: that is no real chip.
    if (cubes == first_vector && cubes > 1) end = std::max(end, cubes * (1 + wire::vector_cores_per_cube));
    const bool is_certain = cubes == first_vector && end == cubes * (1 + wire::vector_cores_per_cube);
    // Between the last cube core that ran and the first vector core, the ratio of the two kinds decides.
    const std::uint32_t by_ratio = (end + wire::vector_cores_per_cube) / (wire::vector_cores_per_cube + 1);
    cubes = std::min(std::max(cubes, by_ratio), first_vector);
    for (std::uint32_t index = 0; index < end; ++index) {
        cores.insert({index, index < cubes ? NPUPIPE_CORE_AIC : NPUPIPE_CORE_AIV});
    }
    return is_certain;
}

}  // namespace

LinkedRound::LinkedRound(Round round, const Topology* topology, std::span<const Core> idle_cores,
                         core::Account& account)
    : round_{std::move(round)}, topology_{round_.runs.empty() ? nullptr : topology} {
    if (!round_.runs.empty()) start_ns_ = round_.runs.front().start_ns;
    for (const CoreRun& run : round_.runs) end_ns_ = std::max(end_ns_, run.end_ns);
    if (topology_ != nullptr && topology_->tasks().size() > std::max(small_topology, sparsest * round_.runs.size())) {
        account.note(core::reason::core_task_untimed, topology_->tasks().size() - round_.runs.size());
        topology_ = nullptr;
    }
    place_runs(account);
    if (topology_ != nullptr) {
        follow_edges(account);
        find_critical_path();
    }
    put_in_order();
    list_cores(idle_cores, account);
    measure_waits();
}

void LinkedRound::place_runs(core::Account& account) {
    if (topology_ != nullptr) {
        nodes_.reserve(topology_->tasks().size());
        for (const Topology::Task& task : topology_->tasks()) nodes_.push_back({.task = &task, .ready_ns = start_ns_});
    }
    std::uint64_t unknown = 0;
    std::string first_unknown;
    for (CoreRun& run : round_.runs) {
        const std::uint32_t index = topology_ == nullptr       ? NPUPIPE_NONE
                                    : run.node != NPUPIPE_NONE ? run.node
                                                               : topology_->find(run.key());
        Node& node = index == NPUPIPE_NONE ? nodes_.emplace_back() : nodes_[index];
        node.run = &run;
        node.start_ns = run.start_ns;
        node.end_ns = run.end_ns;
        if (node.task != nullptr) {
            // PyPTO clears the AI CPU's buffer to the type of a vector core, and never fills it in.
            const bool is_mislabelled =
                node.task->core_type == wire::core_type::ai_cpu && run.core.type == NPUPIPE_CORE_AIV;
            if (is_mislabelled) run.core.type = NPUPIPE_CORE_AI_CPU;
            if (round_.has_stale_types) run.core.type = core_type_of(node.task->core_type).value_or(run.core.type);
        } else if (topology_ != nullptr && unknown++ == 0) {
            first_unknown =
                fmt::format("{} lacks task {} of device task {}", topology_->name(), run.task_id, run.device_task);
        }
    }
    account.note(core::reason::core_task_unknown, unknown, {.detail = first_unknown});
}

void LinkedRound::follow_edges(core::Account& account) {
    std::uint64_t untimed = 0;
    std::uint64_t early = 0;
    for (const std::uint32_t index : topology_->order()) {
        Node& node = nodes_[index];
        if (node.run == nullptr) {
            node.start_ns = node.end_ns = node.ready_ns;
            untimed += node.task->is_hub() ? 0 : 1;
        }
        early += node.start_ns < node.ready_ns ? 1 : 0;
        for (const std::uint32_t successor : topology_->successors(*node.task)) {
            nodes_[successor].ready_ns = std::max(nodes_[successor].ready_ns, node.end_ns);
        }
    }
    account.note(core::reason::core_task_untimed, untimed);
    account.note(core::reason::core_task_early, early);
}

void LinkedRound::find_critical_path() {
    struct Chain {
        std::int64_t ns = 0;
        std::uint32_t previous = NPUPIPE_NONE;
    };
    std::vector<Chain> chains(nodes_.size());  // the longest that ends with each node
    boost::unordered_flat_map<std::uint32_t, std::int64_t> of_device_task;
    std::uint32_t last = NPUPIPE_NONE;
    const auto finish = [&](std::uint32_t index, std::uint32_t device_task) {
        const std::int64_t ns = saturated_sum(chains[index].ns, nodes_[index].end_ns - nodes_[index].start_ns);
        chains[index].ns = ns;
        if (last == NPUPIPE_NONE || ns > chains[last].ns) last = index;
        of_device_task[device_task] = std::max(of_device_task[device_task], ns);
    };
    for (const std::uint32_t index : topology_->order()) {
        finish(index, nodes_[index].task->device_task);
        for (const std::uint32_t successor : topology_->successors(*nodes_[index].task)) {
            if (chains[index].ns > chains[successor].ns) chains[successor] = {chains[index].ns, index};
        }
    }
    for (auto index = static_cast<std::uint32_t>(topology_->tasks().size()); index < nodes_.size(); ++index) {
        finish(index, nodes_[index].run->device_task);
    }

    paths_ = CoreRound::Paths{chains[last].ns};
    for (const auto& [device_task, ns] : of_device_task) paths_->in_turn_ns = saturated_sum(paths_->in_turn_ns, ns);
    if (topology_->crosses_device_tasks()) paths_->in_turn_ns = paths_->longest_ns;
    for (; last != NPUPIPE_NONE; last = chains[last].previous) nodes_[last].is_critical = true;
}

void LinkedRound::put_in_order() {
    std::vector<std::pair<std::int64_t, std::uint32_t>> starts;
    starts.reserve(nodes_.size());
    if (topology_ != nullptr) {
        for (const std::uint32_t index : topology_->order()) starts.emplace_back(nodes_[index].start_ns, index);
    }
    for (auto index = static_cast<std::uint32_t>(starts.size()); index < nodes_.size(); ++index) {
        starts.emplace_back(nodes_[index].start_ns, index);
    }
    std::stable_sort(starts.begin(), starts.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    in_order_.reserve(starts.size());
    for (const auto& [start_ns, index] : starts) {
        nodes_[index].position = static_cast<std::uint32_t>(in_order_.size());
        in_order_.push_back(&nodes_[index]);
    }
}

void LinkedRound::list_cores(std::span<const Core> idle_cores, core::Account& account) {
    std::set<Core> cores;
    for (const StageStamp& stamp : round_.stamps) {
        if (!stamp.is_of_core()) continue;
        cores.insert({stamp.lane, stamp.kind == LaneKind::cube ? NPUPIPE_CORE_AIC : NPUPIPE_CORE_AIV});
    }
    const bool is_stamped = !cores.empty();
    std::set<Core> busy;
    for (const CoreRun& run : round_.runs) busy.insert(run.core);
    if (!is_stamped && !round_.has_stale_types) cores.insert(idle_cores.begin(), idle_cores.end());
    for (const Core& core : busy) {
        // What it ran is better evidence of its type.
        for (const npupipe_core_type type : {NPUPIPE_CORE_AIC, NPUPIPE_CORE_AIV}) cores.erase({core.index, type});
    }
    cores.merge(busy);
    if (!is_stamped && !round_.runs.empty() && !add_unseen_cores(cores)) account.note(core::reason::cores_guessed);
    cores_.assign(cores.begin(), cores.end());
}

void LinkedRound::measure_waits() {
    std::vector<std::int64_t> busy_until_ns(max_core_index + 1, start_ns_);
    for (const Node* placed : in_order_) {
        if (placed->run == nullptr) continue;
        Node& node = nodes_[placed - nodes_.data()];
        std::int64_t& until_ns = busy_until_ns[node.run->core.index];
        node.wait_ns = std::max<std::int64_t>(node.start_ns - until_ns, 0);
        until_ns = std::max(until_ns, node.end_ns);
    }
}

CoreRound LinkedRound::summary(const CoreDevice& device) const {
    return {device.id, round_.number, start_ns_, end_ns_, paths_, cores_};
}

void LinkedRound::add_successors(const Node& node, std::uint64_t first_id, std::vector<std::uint64_t>& ids) const {
    if (node.task == nullptr) return;
    for (const std::uint32_t successor : topology_->successors(*node.task)) {
        if (nodes_[successor].position > node.position) ids.push_back(first_id + nodes_[successor].position);
    }
}

}  // namespace npupipe::actors
