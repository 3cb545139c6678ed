// Advice that depends on how a profile was made. It never asks for a setting that is on, or that would do nothing.
#pragma once

#include <optional>
#include <string>

#include "answers/operators.hpp"
#include "record/profile.hpp"

namespace npupipe::actors {

class Adviser {
public:
    /// `counts_pipes` says whether the profile has the counters that a verdict needs.
    Adviser(const npupipe_capture& capture, const ProfilerSettings& settings, bool counts_pipes)
        : capture_{capture}, settings_{settings}, counts_pipes_{counts_pipes} {}

    std::string on_operator(const OperatorTotals& totals, std::optional<Verdict> verdict) const;
    /// `call` is the API call that the launching thread was mostly in. It is empty if the thread was mostly in none.
    std::string on_late_launches(std::string_view call) const;
    std::string on_unknown_gaps() const;
    std::string on_dispatch() const;
    std::string on_inferred_steps() const;

private:
    bool has(npupipe_capture_flag flag) const { return (capture_.flags & flag) != 0; }
    bool is_from_torch() const { return has(NPUPIPE_CAPTURE_TORCH) || settings_.has_cpu_activity.has_value(); }
    std::string on_missing_counters() const;

    const npupipe_capture& capture_;
    const ProfilerSettings& settings_;
    bool counts_pipes_;
};

}  // namespace npupipe::actors
