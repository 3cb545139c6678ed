// The critical path of random graphs, against a walk of every path.
#include "pypto/linked_round.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <functional>
#include <numeric>
#include <random>
#include <sstream>

namespace npupipe::actors {
namespace {

struct Graph {
    std::vector<std::int64_t> ns;  ///< 0 for a hub
    std::vector<std::vector<std::uint32_t>> successors;
    std::string topology;
    Round round;

    explicit Graph(std::mt19937& random) : ns(1 + random() % 12), successors(ns.size()) {
        std::vector<std::int64_t> ready(ns.size(), 1000);
        std::vector<std::string> lines;
        for (std::uint32_t task = 0; task < ns.size(); ++task) {
            ns[task] = task > 0 && random() % 5 == 0 ? 0 : 1 + static_cast<std::int64_t>(random() % 50);
            const std::int64_t start = ready[task] + (ns[task] == 0 ? 0 : static_cast<std::int64_t>(random() % 30));
            if (ns[task] != 0) round.runs.push_back({start, start + ns[task], {task, NPUPIPE_CORE_AIV}, 0, task});
            std::string line = fmt::format("0,{},0,0,0,0,0,{},0,-1,0", task, ns[task] == 0 ? 4 : 0);
            for (std::uint32_t later = task + 1; later < ns.size(); ++later) {
                if (random() % 3 != 0) continue;
                successors[task].push_back(later);
                ready[later] = std::max(ready[later], start + ns[task]);
                line += fmt::format(",{}", later);
            }
            lines.push_back(line + '\n');
        }
        std::shuffle(lines.begin(), lines.end(), random);
        topology = std::accumulate(lines.begin(), lines.end(), std::string{});
        std::stable_sort(round.runs.begin(), round.runs.end(),
                         [](auto& a, auto& b) { return a.start_ns < b.start_ns; });
    }

    /// `visit` gets the length of every path, and the timed tasks on it as bits.
    void walk(const std::function<void(std::int64_t, unsigned)>& visit) const {
        const std::function<void(std::uint32_t, std::int64_t, unsigned)> from = [&](auto task, auto length, auto bits) {
            length += ns[task];
            if (ns[task] != 0) bits |= 1U << task;
            visit(length, bits);
            for (const std::uint32_t next : successors[task]) from(next, length, bits);
        };
        for (std::uint32_t task = 0; task < ns.size(); ++task) from(task, 0, 0);
    }
};

TEST(LinkedRound, ItsCriticalPathIsTheLongestOfAllPaths) {
    for (unsigned seed = 0; seed < 500; ++seed) {
        std::mt19937 random{seed};
        const Graph graph{random};
        core::Account account;
        std::istringstream text{graph.topology};
        const Topology topology{text, "random", account};
        const LinkedRound linked{graph.round, &topology, {}, account};

        unsigned marked = 0;
        for (const LinkedRound::Node* node : linked.nodes()) {
            if (node->is_critical && node->run != nullptr) marked |= 1U << node->run->task_id;
        }
        std::int64_t longest = 0;
        std::int64_t of_marked = -1;
        graph.walk([&](std::int64_t length, unsigned tasks) {
            longest = std::max(longest, length);
            if (tasks == marked) of_marked = length;
        });
        EXPECT_EQ(linked.summary({}).paths.value().longest_ns, longest) << graph.topology;
        EXPECT_EQ(of_marked, longest) << graph.topology;
        for (const auto& entry : account.settle()) EXPECT_EQ(entry.reason, &core::reason::cores_guessed);
    }
}

}  // namespace
}  // namespace npupipe::actors
