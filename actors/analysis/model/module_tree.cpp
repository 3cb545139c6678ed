#include "model/module_tree.hpp"

#include <algorithm>
#include <numeric>

namespace npupipe::actors {

/// Walks through the calls in order of time, and builds the tree as it goes.
class ModuleTree::Sweep {
public:
    struct Node {
        core::Name name = nullptr;
        std::size_t parent = 0;
        std::vector<std::size_t> children;  ///< in order of first call
    };
    struct Open {
        std::size_t node;
        std::int64_t end_ns;
        std::uint64_t devices = 0;  ///< bit `id % 64` for each that it has launched on
    };

    explicit Sweep(ModuleTree& tree) : next_{tree.calls_.read()} {}

    /// The calls that are open then, the outermost first. Time must not go back.
    std::span<Open> at(Moment moment) {
        for (; next_ && next_->start_ns <= moment.time_ns; next_.pop()) open(*next_);
        if (moment.thread != NPUPIPE_NONE) {
            const auto thread = threads_.find(moment.thread);
            return thread == threads_.end() ? std::span<Open>{} : close_before(thread->second, moment.time_ns);
        }
        std::span<Open> deepest;
        for (auto& [thread, calls] : threads_) {
            if (close_before(calls, moment.time_ns).size() > deepest.size()) deepest = calls;
        }
        return deepest;
    }

    const std::vector<Node>& nodes() const { return nodes_; }

    std::string path_of(std::size_t node) const {
        std::string path{ModuleName{nodes_[node].name}.whole};
        for (std::size_t above = nodes_[node].parent; above != 0; above = nodes_[above].parent)
            path.insert(0, std::string{ModuleName{nodes_[above].name}.whole} + '/');
        return path;
    }

private:
    static std::span<Open> close_before(std::vector<Open>& calls, std::int64_t time_ns) {
        while (!calls.empty() && calls.back().end_ns < time_ns) calls.pop_back();
        return calls;
    }

    void open(const ModuleCall& call) {
        std::vector<Open>& calls = threads_[call.thread];
        close_before(calls, call.start_ns + 1);
        const std::size_t parent = calls.empty() ? 0 : calls.back().node;
        auto known = by_parent_.find({parent, call.name});
        if (known == by_parent_.end()) {
            if (nodes_.size() > max_nodes || calls.size() == max_depth) return;
            known = by_parent_.emplace(std::pair{parent, call.name}, nodes_.size()).first;
            nodes_[parent].children.push_back(nodes_.size());
            nodes_.push_back({call.name, parent, {}});
        }
        calls.push_back({known->second, call.end_ns});
    }

    decltype(calls_)::Cursor next_;
    std::vector<Node> nodes_{1};  ///< the first is above all others
    std::map<std::pair<std::size_t, core::Name>, std::size_t> by_parent_;
    std::map<std::uint32_t, std::vector<Open>> threads_;
};

void ModuleTree::add(std::span<const ModelKernel> kernels, std::uint32_t device) {
    for (const ModelKernel& kernel : kernels) {
        if (kernel.origin.launch_ns != 0 && kernel.is_inside())
            launches_.add({kernel.origin, kernel.duration_ns, device, kernel.is_kept()});
    }
}

std::vector<std::string> ModuleTree::paths_at(std::span<const Moment> moments) {
    std::vector<std::size_t> order(moments.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](std::size_t a, std::size_t b) { return moments[a].time_ns < moments[b].time_ns; });
    std::vector<std::string> paths(moments.size());
    Sweep sweep{*this};
    for (const std::size_t i : order) {
        const std::span<Sweep::Open> calls = sweep.at(moments[i]);
        if (!calls.empty()) paths[i] = sweep.path_of(calls.back().node);
    }
    return paths;
}

void ModuleTree::write(core::TableBuilder& table) {
    if (!has_calls()) return;
    struct Totals {
        KernelSum all;
        std::int64_t self_ns = 0;
        std::int64_t calls = 0;
    };
    Sorter<Launch, order_of_launch> launches{1 << 20};
    launches_.for_each([&](Launch launch) {
        const Moment moment = launch.origin.among(threads_);
        launch.origin = {moment.time_ns, moment.time_ns, moment.thread, moment.thread};
        if (threads_.contains(moment.thread)) launches.add(launch);
    });
    Sweep sweep{*this};
    std::map<std::uint32_t, std::vector<Totals>> devices;  // by node
    for (auto launch = launches.read(); launch; launch.pop()) {
        const std::span<Sweep::Open> calls = sweep.at({launch->origin.call_ns, launch->origin.call_thread});
        if (calls.empty()) continue;
        std::vector<Totals>& totals = devices[launch->device];
        totals.resize(sweep.nodes().size());
        const std::uint64_t bit = std::uint64_t{1} << launch->device % 64U;
        for (Sweep::Open& call : calls) {
            totals[call.node].all.add(KernelSum{1, launch->duration_ns, launch->is_kept});
            totals[call.node].calls += (std::exchange(call.devices, call.devices | bit) & bit) == 0 ? 1 : 0;
        }
        std::int64_t& self_ns = totals[calls.back().node].self_ns;
        self_ns = saturated_sum(self_ns, launch->duration_ns);
    }

    for (const auto& [device, totals] : devices) {
        std::vector<std::pair<std::size_t, std::int64_t>> due{{0, -1}};  // nodes with their depths, the next one last
        while (!due.empty()) {
            const auto [index, depth] = due.back();
            due.pop_back();
            const Sweep::Node& node = sweep.nodes()[index];
            for (auto child = node.children.rbegin(); child != node.children.rend(); ++child) {
                if (*child < totals.size() && totals[*child].all.is_kept) due.emplace_back(*child, depth + 1);
            }
            if (index == 0) continue;
            const ModuleName name{node.name};
            const Totals& own = totals[index];
            table.add_row({cell::integer(device), table.own(sweep.path_of(index)), table.own(name.whole),
                           table.own(name.type), cell::integer(depth), cell::integer(own.calls),
                           cell::integer(own.all.kernels), cell::duration(own.all.ns), cell::duration(own.self_ns)});
        }
    }
}

}  // namespace npupipe::actors
