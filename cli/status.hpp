// The program's exit status, and how a failure becomes one.
#pragma once

#include <npupipe/errors.hpp>

#include <cstdint>
#include <functional>

namespace npupipe::cli {

enum class Status : std::uint8_t {
    done = 0,
    failed = 1,
    bad_usage = 2,   ///< or bad configuration
    lost_data = 3,   ///< with --strict
    regression = 4,  ///< with diff --fail-over
};

/// Returns what `action` does. If that throws, prints the message and returns the status that goes with it.
Status attempt(const std::function<Status()>& action);

}  // namespace npupipe::cli
