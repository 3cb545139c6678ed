// Works out the figures of each kind of step, and finds the steps that are much slower than their kind, with the cause.
#pragma once

#include <string>

#include "answers/quantiles.hpp"
#include "model/step_figures.hpp"

namespace npupipe::actors {

struct SlowStep {
    ModelStep step;
    bool is_warm_up;
    std::string cause;
    std::int64_t cause_ns;
};

struct KindFigures {
    static constexpr std::size_t max_slow = 16;
    static constexpr std::size_t max_typical = 5;

    StepKind summary;
    bool is_kept = false;
    std::int64_t p99_ns = 0;
    /// Each figure is its own median. The steps have different numbers of kernels unless `are_alike`.
    StepFigures median{};
    bool are_alike = true;
    StepFigures typical{};
    ModelStep slowest{};
    std::vector<SlowStep> slow;  ///< the slowest, in order of time
    std::int64_t slow_count = 0;
    std::int64_t extra_ns = 0;  ///< by which all slow steps exceed the median
};

/// By falling total time. It reads the steps twice.
std::vector<KindFigures> figures_of_kinds(const Spool<StepFigures>& steps);

}  // namespace npupipe::actors
