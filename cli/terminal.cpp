#include "terminal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

namespace npupipe::cli {
namespace {

/// There is nowhere left to report a failure of this.
void write_to_stderr(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

void reserve_standard_streams() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (::fcntl(stream, F_GETFD) == -1) ::open("/dev/null", O_RDONLY);  // gets the lowest free number
    }
}

void print_result(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
}

void print_diagnostic(std::string_view line) { write_to_stderr(text::make_printable(line) + '\n'); }

void ProgressLine::show(double share) {
    if (share < 0 || ::isatty(STDERR_FILENO) != 1) return;
    // Short, and the cursor goes back to its start, so that whatever a sink prints meanwhile covers it.
    write_to_stderr(fmt::format("{:3}%\r", static_cast<int>(share * 100)));
    shown_ = true;
}

void ProgressLine::wipe() {
    if (std::exchange(shown_, false)) write_to_stderr("    \r");
}

}  // namespace npupipe::cli
