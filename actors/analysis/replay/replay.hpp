// Works out when each task would run, from the dependencies alone, with or without a change.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "replay/changes.hpp"
#include "replay/dependencies.hpp"

namespace npupipe::actors::replay {

/// What a profile cannot tell of a change. A prediction's range comes from trying each set.
struct Assumptions {
    double fused_of_longest;      ///< a fused kernel takes this share of the longest one that it replaces, ...
    double fused_of_rest;         ///< ... and this share of the others
    double host_work_left;        ///< the share of the host's work for the others that remains
    std::int64_t graph_start_ns;  ///< what launching a graph takes more than launching a kernel
    std::int64_t graph_gap_ns;    ///< what a gap in a graph takes more than one between queued kernels, ...
    std::int64_t unknown_gap_ns;  ///< ... or that, if the profile has no queued kernels
    std::int64_t pause_ns;        ///< host work that is this long is no launching, and stays in spite of a graph
    double overlap_loss;          ///< the share of a hidden collective's time by which it slows the computing down
    bool is_cautious;             ///< every doubtful dependency holds
};

// In the one real pair of totals, a fused RoPE took 0.94 times as long as the longest kernel that it replaced. In two
// real graphs, the gaps were as short as those between queued kernels. What launching a graph costs is a guess.
inline constexpr Assumptions hopeful{0.85, 0, 0, 10'000, 0, -500, INT64_MAX, 0, false};
inline constexpr Assumptions likely{1, 0.03, 0, 20'000, 0, 0, 2'000'000, 0, false};
inline constexpr Assumptions cautious{1, 0.15, 0.15, 30'000, 50, 2000, 500'000, 0.1, true};

/// How long each task takes after a change. A kernel that is fused into an earlier one has `removed`.
std::vector<std::int64_t> durations_after(std::span<const LabelledTask> tasks, const Change& change,
                                          const Assumptions& assumptions);
inline constexpr std::int64_t removed = -1;

enum class Resource : std::uint8_t { computing, communication, host, dispatch, copy, other_task, unexplained };
inline constexpr auto resource_names = std::to_array<std::string_view>(
    {"computing", "communication", "host", "dispatch", "copy", "other task", "unexplained"});

constexpr std::string_view name_of(Resource resource) { return resource_names.at(static_cast<std::size_t>(resource)); }

/// A piece of the critical path.
struct PathPiece {
    std::int64_t start_ns;  ///< from the start of the step
    std::int64_t ns;
    Resource resource;
    const LabelledTask* task;  ///< that ran, or that the host was working towards. It may be null
};

class Replay {
public:
    Replay(const Dependencies& graph, const Change& change, const Assumptions& assumptions);

    /// From the end of the last kernel before the step to the end of the step's last kernel.
    std::int64_t step_ns() const { return end_ns_ - start_ns_; }
    /// From the host's last launch before the step to its last launch of the step. 0 if that is unknown.
    std::int64_t host_ns() const;
    /// The chain of work that sets the step's time, in order. The pieces add up to that time.
    std::vector<PathPiece> critical_path() const;

private:
    struct Times {
        std::int64_t start_ns = 0;
        std::int64_t end_ns = 0;
        std::int64_t release_ns = 0;  ///< when those that wait for it may go on
        const Edge* cause = nullptr;  ///< the edge that held it up longest
    };

    void run(std::uint32_t index);
    bool holds(const Edge& edge) const;
    std::int64_t delay_of(const Edge& edge) const;
    std::int64_t work_of(const Node& node) const;
    bool is_removed(std::uint32_t task) const { return task != NPUPIPE_NONE && durations_[task] == removed; }

    const Dependencies& graph_;
    bool as_graph_;
    bool overlaps_;
    Assumptions assumptions_;
    std::vector<std::int64_t> durations_;
    std::vector<Times> times_;
    std::int64_t start_ns_ = 0;
    std::int64_t end_ns_ = INT64_MIN;
    std::uint32_t last_kernel_ = 0;
};

}  // namespace npupipe::actors::replay
