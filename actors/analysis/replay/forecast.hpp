// Replays a few typical steps of one kind with each change, and scales the results to the median step.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "replay/replay.hpp"

namespace npupipe::actors::replay {

struct Prediction {
    std::string text;  ///< the change, as --what-if spells it
    Change change;
    bool is_asked = false;                     ///< by the user
    bool applies = true;                       ///< the step has something that each part of the change acts on
    std::optional<std::int64_t> predicted_ns;  ///< none without launch times
    std::int64_t low_ns = 0;
    std::int64_t high_ns = 0;
    std::int64_t ranked_ns = 0;  ///< the step's time by which its finding is ranked
};

/// An operator's or a block's time in a step.
struct PathShare {
    std::int64_t on_path_ns = 0;
    std::int64_t total_ns = 0;
    bool is_kept = false;  ///< by a filter
};

struct Forecast {
    core::Name kind = nullptr;  ///< null if the profile has no steps. All figures are then of the whole run
    std::int64_t steps = 1;
    std::int64_t measured_ns = 0;
    bool is_replayed = false;             ///< if not, it has only bounds and no path
    std::vector<Prediction> predictions;  ///< the first is of no change
    std::vector<Pattern> patterns;        ///< that `fuse` acts on, the largest first

    /// By how much a step gets shorter if an operator, by name or type, runs twice as fast.
    std::map<core::Name, std::int64_t> doubling_gains;
    std::array<std::int64_t, resource_names.size()> resources{};
    std::map<Block, PathShare> blocks;
    std::map<core::Name, PathShare> names;
    std::map<core::Name, PathShare> types;

    struct Piece {
        std::int64_t start_ns;
        std::int64_t ns;
        Resource resource;
        core::Name name;
        std::uint32_t stream;
    };
    static constexpr std::size_t max_pieces = 1 << 13;
    std::vector<Piece> path;  ///< of the first step that was replayed

    std::int64_t time_of(Resource resource) const { return resources.at(static_cast<std::size_t>(resource)); }
};

class Forecaster {
public:
    /// `subjects` are the operators for `doubling_gains`.
    Forecaster(const Questions& questions, std::vector<core::Name> subjects)
        : questions_{questions}, subjects_{std::move(subjects)} {}

    /// The first step decides which changes apply.
    void add(Recording step);
    bool is_empty() const { return measured_ns_ == 0; }
    /// Bounds hold for one step, so they need no more.
    bool wants_more() const { return is_empty() || forecast_.is_replayed; }
    Forecast finish(std::int64_t median_ns) &&;

private:
    /// Of one change, over all steps.
    struct Sums {
        Change change;               ///< without the parts that have nothing to act on
        std::int64_t likely_ns = 0;  ///< without launch times, it only ranks the change
        std::int64_t low_ns = 0;
        std::int64_t high_ns = 0;
        // Of a step's gain, as a share of its time.
        double least_gain = 1;
        double most_gain = -1e9;
    };

    void choose_changes(const Recording& step);
    void add_replays(const Dependencies& graph, std::int64_t step_ns);
    void add_path(const Dependencies& graph, const Replay& replay);

    const Questions& questions_;
    std::vector<core::Name> subjects_;
    Forecast forecast_;
    std::vector<Sums> sums_;  ///< for each prediction
    std::int64_t measured_ns_ = 0;
};

}  // namespace npupipe::actors::replay
