#include "process/local_socket.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

namespace npupipe::wire {
namespace {

constexpr int socket_type = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;

int checked(int result, const std::string& what) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), what);
    return result;
}

/// Calls bind or connect.
int call_with_address(int (*call)(int, const sockaddr*, socklen_t), int descriptor, const std::string& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    if (path.size() >= sizeof address.sun_path) {
        throw std::system_error(ENAMETOOLONG, std::generic_category(),
                                path + " (a socket's path has at most 107 bytes)");
    }
    path.copy(address.sun_path, path.size());
    return call(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

bool is_abandoned(const std::string& path) {
    struct stat file {};
    const LocalSocket probe{::socket(AF_UNIX, socket_type, 0)};
    return ::lstat(path.c_str(), &file) == 0 && S_ISSOCK(file.st_mode) &&
           call_with_address(::connect, probe.descriptor(), path) < 0 && errno == ECONNREFUSED;
}

std::optional<std::size_t> none_yet() { return errno == EAGAIN || errno == EINTR ? std::optional{0U} : std::nullopt; }

}  // namespace

LocalSocket& LocalSocket::operator=(LocalSocket&& other) noexcept {
    const LocalSocket old{std::exchange(descriptor_, other.release())};
    return *this;
}

LocalSocket::~LocalSocket() {
    if (is_open()) ::close(descriptor_);
}

LocalSocket LocalSocket::listen(const std::string& path) {
    const std::string what = "cannot listen on " + path;
    if (is_abandoned(path)) ::unlink(path.c_str());
    LocalSocket listener{checked(::socket(AF_UNIX, socket_type, 0), what)};
    checked(::fchmod(listener.descriptor_, S_IRUSR | S_IWUSR), what);  // Linux gives the file this mode
    checked(call_with_address(::bind, listener.descriptor_, path), what);
    checked(::listen(listener.descriptor_, SOMAXCONN), what);
    return listener;
}

LocalSocket LocalSocket::connect(const std::string& path) {
    LocalSocket connected{checked(::socket(AF_UNIX, socket_type, 0), path)};
    checked(call_with_address(::connect, connected.descriptor_, path), path);
    if (!connected.has_own_user()) throw std::system_error(EACCES, std::generic_category(), path);
    return connected;
}

std::pair<LocalSocket, LocalSocket> LocalSocket::pair() {
    std::array<int, 2> ends{};
    checked(::socketpair(AF_UNIX, socket_type, 0, ends.data()), "cannot make a socket");
    return {LocalSocket{ends[0]}, LocalSocket{ends[1]}};
}

LocalSocket LocalSocket::accept() const {
    LocalSocket accepted{::accept4(descriptor_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)};
    return accepted.has_own_user() ? std::move(accepted) : LocalSocket{};
}

bool LocalSocket::has_own_user() const {
    ucred peer{};
    socklen_t size = sizeof peer;
    return ::getsockopt(descriptor_, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == ::geteuid();
}

std::optional<std::size_t> LocalSocket::send(std::string_view bytes) const {
    const ssize_t sent = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    return sent < 0 ? none_yet() : sent;
}

std::optional<std::size_t> LocalSocket::receive(std::span<char> into) const {
    const ssize_t received = ::recv(descriptor_, into.data(), into.size(), 0);
    if (received == 0) return std::nullopt;
    return received < 0 ? none_yet() : received;
}

void LocalSocket::wait_for_input(std::chrono::milliseconds timeout) const {
    pollfd wanted{descriptor_, POLLIN, 0};
    ::poll(&wanted, 1, static_cast<int>(timeout.count()));
}

}  // namespace npupipe::wire
