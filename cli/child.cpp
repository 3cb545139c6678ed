#include "child.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

#include "signals.hpp"

namespace npupipe::cli {
namespace {

constexpr std::array forwarded{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

std::atomic<pid_t> running = 0;
std::atomic<int> early_signal = 0;
std::atomic<bool> has_forwarded = false;

void forward(int number, siginfo_t* origin, void* /*context*/) {
    const int saved = errno;
    const pid_t id = running;
    // A terminal sends its keys' signals to the whole group, and a second Ctrl-C often means "do not clean up".
    const bool has_it = origin->si_code == SI_KERNEL && number != SIGHUP;
    has_forwarded = true;
    if (id == 0) early_signal = number;
    if (id > 0 && !has_it) ::kill(id, number);
    errno = saved;
}

/// One that is ignored, as under nohup, stays so for both.
void forward_signals() {
    for (const int number : forwarded) {
        struct sigaction action {};
        if (::sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
        action.sa_sigaction = forward;
        action.sa_flags = SA_SIGINFO | SA_RESTART;
        ::sigaction(number, &action, nullptr);
    }
}

}  // namespace

Child::Child(std::vector<std::string> command) {
    std::vector<char*> arguments(command.size() + 1);
    for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
    sigset_t only_ours{};  // that npupipe ignores
    ::sigemptyset(&only_ours);
    ::sigaddset(&only_ours, SIGPIPE);
    ::sigaddset(&only_ours, SIGXFSZ);
    posix_spawnattr_t attributes{};
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setsigdefault(&attributes, &only_ours);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, there would be no status to wait for
    forward_signals();
    const int error = ::posix_spawnp(&id_, arguments.front(), nullptr, &attributes, arguments.data(), environ);
    ::posix_spawnattr_destroy(&attributes);
    if (error != 0) throw NotStarted{error, std::generic_category(), "cannot run " + command.front()};
    running = id_;
    if (early_signal != 0) ::kill(id_, early_signal);
}

bool Child::reap(bool waits) {
    siginfo_t end{};
    // It stays a zombie until no signal can go to its id any more.
    if (!status_ && ::waitid(P_PID, id_, &end, WEXITED | WNOWAIT | (waits ? 0 : WNOHANG)) == 0 && end.si_pid == id_) {
        running = -1;
        catch_stop_signals();
        ::waitpid(id_, nullptr, 0);
        status_ = end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
    }
    return status_.has_value();
}

bool Child::was_signalled() { return has_forwarded; }

int Child::wait() {
    while (!reap(true)) continue;
    return status_.value();
}

}  // namespace npupipe::cli
