// Finds the unit of work by which two runs can be compared fairly, whatever their lengths.
#pragma once

#include "diff/run.hpp"

namespace npupipe::actors::comparing {

/// What --unit says.
struct StatedUnit {
    enum class Kind : std::uint8_t { none, step, call, run, counted_calls };

    Kind kind = Kind::none;
    double calls_before = 0;
    double calls_after = 0;

    /// Throws UsageError.
    static StatedUnit parse(std::string_view text);
};

/// The same unit in both runs. The count of each side is in that unit.
struct UnitPair {
    std::string unit;  ///< such as "decode step"
    Units before;
    Units after;

    bool is_step() const { return unit != "run" && unit != "call"; }
};

struct UnitChoice {
    std::vector<UnitPair> pairs;
    bool is_by_steps = false;
    /// The pairs are the run and a call, and nothing shows which of the two is the same work in both runs.
    bool is_open = false;
    std::vector<std::string> notes;
};

/// Operators that are paired must have the same name in both. Throws UsageError if the stated unit does not exist.
UnitChoice choose_units(const Breakdown& before, const Breakdown& after, const StatedUnit& stated);

}  // namespace npupipe::actors::comparing
