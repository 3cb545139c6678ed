// The program's exit status, and how a failure becomes one.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>

namespace npupipe::cli {

enum class Status : std::uint8_t {
    done = 0,
    failed = 1,
    bad_usage = 2,   ///< or bad configuration
    lost_data = 3,   ///< with --strict
    regression = 4,  ///< with diff --fail-over
};

/// The arguments do not make sense.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Returns what `action` does. If that throws, prints the message and returns the status that goes with it.
Status attempt(const std::function<Status()>& action);

}  // namespace npupipe::cli
