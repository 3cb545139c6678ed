// Runs a program as a user would, and collects what it prints.
#pragma once

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "support/files.hpp"

namespace npupipe::test {

struct Outcome {
    int status = 0;  ///< the exit status, or minus the signal that ended it
    std::string out;
    std::string err;
    long peak_kib = 0;  ///< of resident memory
};

struct Launch {
    std::vector<std::string> command;    ///< the program's path, then its arguments
    std::filesystem::path folder = ".";  ///< to run in
    std::vector<std::string> variables;  ///< "NAME=value". They are its whole environment
    std::function<void()> prepare;       ///< runs in the child, last before the program
};

/// Kills the program if it is still running when this is destroyed.
class Process {
public:
    explicit Process(Launch launch) {
#ifdef NPUPIPE_EMULATOR
        const bool is_the_hosts = launch.command[0].starts_with("/usr/") || launch.command[0].starts_with("/bin/");
        if (!is_the_hosts) launch.command.insert(launch.command.begin(), {NPUPIPE_EMULATOR});
#endif
        const std::vector<char*> arguments = pointers(launch.command);
        const std::vector<char*> variables = pointers(launch.variables);
        const std::string out = write_file(streams_ / "out", "");
        const std::string err = write_file(streams_ / "err", "");
        id_ = ::fork();
        if (id_ < 0) throw std::runtime_error("cannot fork");
        if (id_ > 0) return;
        ::dup2(::open(out.c_str(), O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
        ::dup2(::open(err.c_str(), O_WRONLY | O_CLOEXEC), STDERR_FILENO);
        if (launch.prepare) launch.prepare();
        if (::chdir(launch.folder.c_str()) == 0) ::execve(arguments.front(), arguments.data(), variables.data());
        ::_exit(127);
    }
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() {
        signal(SIGKILL);
        reap(0);
    }

    void signal(int number) const {
        if (!status_) ::kill(id_, number);
    }

    bool is_running() { return !reap(WNOHANG); }

    /// Returns true once it has printed this on either stream, or false if it ends first.
    bool prints(const std::string& text) {
        while (true) {
            const bool was_running = is_running();
            if ((read_file(streams_ / "out") + read_file(streams_ / "err")).find(text) != std::string::npos)
                return true;
            if (!was_running) return false;
            std::this_thread::sleep_for(std::chrono::milliseconds{5});
        }
    }

    Outcome wait() {
        reap(0);
        return {status_.value(), read_file(streams_ / "out"), read_file(streams_ / "err"), usage_.ru_maxrss};
    }

private:
    static std::vector<char*> pointers(std::vector<std::string>& texts) {
        std::vector<char*> result(texts.size() + 1, nullptr);
        for (std::size_t i = 0; i < texts.size(); ++i) result[i] = texts[i].data();
        return result;
    }

    bool reap(int flags) {
        int raw = 0;
        if (!status_ && ::wait4(id_, &raw, flags, &usage_) == id_)
            status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : -WTERMSIG(raw);
        return status_.has_value();
    }

    TempDir streams_;
    pid_t id_ = -1;
    std::optional<int> status_;
    rusage usage_{};
};

}  // namespace npupipe::test
