// What a filter asks of a record, and what it says of itself.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "record/names.hpp"
#include "support/number_list.hpp"

namespace npupipe::actors {

/// A list that is empty sets no condition.
struct Conditions {
    text::Numbers steps;
    text::Numbers devices;
    text::Numbers streams;
    std::int64_t from_ns = 0;  ///< counted from the profile's start, like the next
    std::int64_t until_ns = INT64_MAX;
    std::vector<std::string> patterns;
    bool keeps = true;  ///< what meets every condition. Otherwise that is left out

    bool has_window() const { return from_ns != 0 || until_ns != INT64_MAX; }
    /// Whether it picks among the tasks of one stretch of a device's time.
    bool picks_tasks() const { return !streams.empty() || !patterns.empty(); }

    /// Such as "steps 2-3; names matching MatMul*".
    std::string text() const;
};

/// Matches names with shell patterns, and remembers the answers.
class NameMatcher {
public:
    explicit NameMatcher(std::vector<std::string> patterns) : patterns_{std::move(patterns)} {}

    bool matches(core::Name name);
    /// By its operator's name or type, its kernel's name or its PyTorch operator's.
    bool matches(const npupipe_task& task);

private:
    std::vector<std::string> patterns_;
    std::vector<std::optional<bool>> by_name_id_;
};

}  // namespace npupipe::actors
