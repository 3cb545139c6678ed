// The command that `record` runs. While it does, signals to npupipe go on to it.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <system_error>
#include <vector>

namespace npupipe::cli {

/// There is one at a time.
class Child {
public:
    struct NotStarted : std::system_error {
        using std::system_error::system_error;

        /// As a shell's.
        int status() const { return code() == std::errc::no_such_file_or_directory ? 127 : 126; }
    };

    /// Looks for the program in PATH. Throws NotStarted.
    explicit Child(std::vector<std::string> command);

    bool has_ended() { return reap(false); }
    /// Returns its exit status, or 128 and the number of the signal that ended it.
    int wait();

    /// Whether the user has sent npupipe a signal while the command ran.
    static bool was_signalled();

private:
    bool reap(bool waits);

    pid_t id_ = 0;
    std::optional<int> status_;
};

}  // namespace npupipe::cli
