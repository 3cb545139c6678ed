#include "sim/pypto/leaf_graph.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/random.hpp"

namespace npupipe::sim {
namespace {

constexpr std::int32_t leaves_of_each_type = 6;
constexpr std::uint32_t operations_in_function = 10'000;

class Builder {
public:
    explicit Builder(const CoreScenario& scenario)
        : scenario_{scenario}, random_{scenario.seed, Random::Purpose::workload} {}

    LeafGraph build() && {
        for (std::uint32_t device_task = 0; device_task < scenario_.device_tasks; ++device_task) {
            device_task_ = device_task;
            first_ = graph_.size();
            layer_.clear();
            std::int64_t left = (scenario_.tasks + device_task) / scenario_.device_tasks;
            while (left > 0) left -= add_layer(left);
        }
        return std::move(graph_);
    }

private:
    std::uint32_t add(std::int32_t core_type, std::int32_t leaf, std::int64_t typical_ns) {
        const auto serial = static_cast<std::uint32_t>(graph_.size() - first_);
        const std::uint32_t task_id = serial / operations_in_function << 16U | serial % operations_in_function;
        graph_.push_back({device_task_, task_id, core_type, leaf, typical_ns});
        return static_cast<std::uint32_t>(graph_.size() - 1);
    }

    /// Returns how many tasks it added, hubs aside.
    std::int64_t add_layer(std::int64_t most) {
        const std::uint64_t choice = random_.below(16);
        if (choice < 2 && !layer_.empty()) {
            const bool is_hub = choice == 0;
            const std::uint32_t join = is_hub ? add(wire::core_type::hub, 0, 0) : add(wire::core_type::ai_cpu, 1, 4000);
            for (const std::uint32_t before : layer_) graph_[before].successors.push_back(join);
            layer_ = {join};
            return is_hub ? 0 : 1;
        }
        const bool is_cube = choice < 8;
        const auto kind = static_cast<std::int32_t>(random_.below(leaves_of_each_type));
        const auto width =
            std::min(most, static_cast<std::int64_t>(1 + random_.below(std::uint64_t{5} * scenario_.cube_cores)));
        std::vector<std::uint32_t> added;
        for (std::int64_t i = 0; i < width; ++i) {
            added.push_back(is_cube ? add(wire::core_type::cube, 2 + kind, 6000 + 3000 * kind)
                                    : add(wire::core_type::vector, 2 + leaves_of_each_type + kind, 2000 + 2000 * kind));
            for (std::uint64_t inputs = layer_.empty() ? 0 : 1 + random_.below(3); inputs > 0; --inputs) {
                std::vector<std::uint32_t>& successors = graph_[layer_[random_.below(layer_.size())]].successors;
                if (successors.empty() || successors.back() != added.back()) successors.push_back(added.back());
            }
        }
        layer_ = std::move(added);
        return width;
    }

    const CoreScenario& scenario_;
    Random random_;
    LeafGraph graph_;
    std::uint32_t device_task_ = 0;
    std::size_t first_ = 0;  ///< of the device task
    std::vector<std::uint32_t> layer_;
};

}  // namespace

LeafGraph make_leaf_graph(const CoreScenario& scenario) { return Builder{scenario}.build(); }

std::string spell_topology(const LeafGraph& graph) {
    std::string text =
        "seqNo,taskId,rootIndex,rootHash,opmagic,leafIndex,leafHash,coreType,psgId,wrapId,staticSuccCount,successors\n";
    for (const LeafTask& task : graph) {
        const auto is_near = [&](std::uint32_t index) { return graph[index].task_id >> 16U == task.task_id >> 16U; };
        const std::uint64_t hash = static_cast<std::uint64_t>(task.leaf) * 0x9E3779B97F4A7C15;
        text += fmt::format("{},{},0,{},{},{},{},{},{},-1,{}", task.device_task, task.task_id, ~std::uint64_t{0},
                            10'000 + (task.task_id & 0xFFFFU), task.leaf, hash, task.core_type, task.leaf,
                            std::count_if(task.successors.begin(), task.successors.end(), is_near));
        for (const std::uint32_t successor : task.successors) text += fmt::format(",{}", graph[successor].task_id);
        text += '\n';
    }
    return text;
}

}  // namespace npupipe::sim
