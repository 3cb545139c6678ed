// Fits one rank's clock to another's, by the ends of the collectives that both ran.
#pragma once

#include <optional>
#include <span>

#include "ranks/rank.hpp"

namespace npupipe::actors::ranks {

/// The samples of one group on a rank whose clock is known.
///
/// A job repeats itself, so collectives of different steps also end at nearly the same intervals. A fit counts only if
/// the two clocks agree anyway, or if it is clearly better than that of the anchor with its own later steps.
class Anchor {
public:
    /// A send and its receive have different names, so those are matched without `compares_names`.
    Anchor(std::span<const Collective> samples, const ClockLine& clock, bool compares_names = true)
        : samples_{samples}, clock_{clock}, compares_names_{compares_names} {}

    /// With `may_search`, it also tries every way in which the other rank may have begun earlier or later.
    std::optional<ClockLine> fit(std::span<const Collective> own, bool may_search);

    /// What to add to a rank's step, or without steps to its index, to get the anchor's.
    using Shift = std::int64_t;
    struct Fit {
        ClockLine line;
        std::int64_t scatter_ns;
        std::int64_t spacing_ns;  ///< between two ends
        bool is_plausible;
    };
    std::optional<Fit> fit_at(std::span<const Collective> own, Shift shift) const;

private:
    bool has_steps() const { return samples_.back().step != no_step; }
    std::int64_t position(const Collective& each) const { return has_steps() ? each.step : each.index; }
    std::vector<Shift> shifts_by_clock(std::span<const Collective> own) const;
    std::optional<Fit> search(std::span<const Collective> own);
    /// The best fit of the anchor with itself, shifted. It is null if the anchor does not repeat itself.
    const Fit* likeness();

    std::span<const Collective> samples_;
    ClockLine clock_;
    bool compares_names_;
    bool knows_likeness_ = false;
    std::optional<Fit> likeness_;
    std::int64_t period_ns_ = 0;  ///< the shortest shift that fits about as well
};

/// How far the ends of the collectives with the same step and index lie from a line. Nothing if they cannot be the
/// same.
std::optional<std::int64_t> scatter_between(std::span<const Collective> a, std::span<const Collective> b);

}  // namespace npupipe::actors::ranks
