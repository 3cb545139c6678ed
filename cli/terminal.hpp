// Results on standard output; diagnostics and progress on standard error.
#pragma once

#include <string>
#include <string_view>

#include "support/characters.hpp"

namespace npupipe::cli {

/// Keeps a standard stream that is closed from being taken over by the next file that is opened. Writes to it fail.
void reserve_standard_streams();

/// Prints the text as it is. Throws std::system_error if it cannot.
void print_result(std::string_view text);

/// Prints one line, made printable.
void print_diagnostic(std::string_view line);
inline void print_error(const std::string& message) { print_diagnostic("error: " + message); }

/// Shows how much of the input has been read, if standard error is a terminal, and wipes that when destroyed.
class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() { wipe(); }

    /// As Report::progress.
    void show(double share);
    void wipe();

private:
    bool shown_ = false;
};

}  // namespace npupipe::cli
